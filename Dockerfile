# One image for the command line, Spark on Kubernetes and Beam's SDK workers. See docs/clusters.md.

# Debian 12, or an image built on it: its Python is the 3.11 that constraints.txt was made for.
ARG BASE=debian:bookworm-slim
# Only /opt/apache/beam is taken from it. Keep the tag at the version in constraints.txt.
ARG BEAM_SDK=apache/beam_python3.11_sdk:2.79.0

FROM ${BEAM_SDK} AS beam

FROM ${BASE} AS libraries
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates cmake g++ make python3-dev python3-venv \
    && /usr/bin/python3 -m venv /opt/dnlg
ARG EXTRAS=spark,dask,stanza,postgresql
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/dnlg/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY pyproject.toml constraints.txt ./
# Torch goes first, or Stanza would bring the default build and several GB of CUDA.
# An empty project stands in for dnlg, so that editing the source does not redo this step.
RUN case ",$EXTRAS," in *,stanza,*) \
        pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX" torch ;; \
    esac \
    && mkdir -p dnlg pipelines/dnlg_pipelines jobs/dnlg_jobs && touch README.md LICENSE \
    && pip install --constraint constraints.txt ".[$EXTRAS]" \
    && pip uninstall --yes dnlg \
    && if pip list | grep -i '^nvidia'; then echo "TORCH_INDEX gave a CUDA build of torch." >&2; exit 1; fi \
    && ln -s lib/python3.11/site-packages/pyspark /opt/dnlg/spark

FROM libraries AS build
COPY . .
# More requirements, such as apache-beam[gcp] for Dataflow.
ARG PACKAGES=
# dnlg and its model are staged apart, so that a new version is a small layer to push.
RUN pip install --constraint constraints.txt --root /staged . $PACKAGES && cp -a /staged/opt /
ARG PARSER=stanza
ARG PARSER_LANG=en
# Downloaders may leave files that only root can read.
RUN DNLG_HOME=/staged/var/lib/dnlg dnlg setup --parser "$PARSER" --lang "$PARSER_LANG" \
    && install -D jobs/deploy/entrypoint.sh /staged/opt/dnlg/bin/entrypoint \
    && chmod -R a+rX /staged

FROM ${BASE}
# Spark's scripts call ps. Any UID may write to the two folders, since a cluster may choose its own.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates libnss-wrapper openjdk-17-jre-headless procps python3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp --no-create-home dnlg \
    && install -d -m 1777 /data /var/lib/dnlg/stages
# Beam's boot writes to the runner's --semi_persist_dir, so that user must be able to write there.
# Without the last of these, Beam's boot makes a new environment, which would not see /opt/dnlg.
ENV PATH=/opt/dnlg/bin:$PATH \
    HOME=/tmp \
    LANG=C.UTF-8 \
    DNLG_HOME=/var/lib/dnlg \
    SPARK_HOME=/opt/dnlg/spark \
    PYSPARK_PYTHON=/opt/dnlg/bin/python \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
WORKDIR /data
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=libraries /opt/dnlg /opt/dnlg
COPY --from=build /staged /
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/dnlg/bin/entrypoint"]
