#!/bin/bash
# The image's entry point. Its first argument chooses Spark, Beam or dnlg.
set -euo pipefail

# Hadoop's login and torch fail under a UID with no name. This names it, and leaves /etc read-only.
if ! getent passwd "$UID" >/dev/null; then
    export LD_PRELOAD=libnss_wrapper.so${LD_PRELOAD:+:$LD_PRELOAD} NSS_WRAPPER_GROUP=/etc/group
    NSS_WRAPPER_PASSWD=$(mktemp)
    echo "dnlg:x:$UID:$(id -g)::${HOME:-/tmp}:/bin/false" >"$NSS_WRAPPER_PASSWD"
    export NSS_WRAPPER_PASSWD
fi

case "${1-}" in
driver)
    shift
    # The pod is the driver already, so a second cluster-mode submission must not follow.
    exec spark-submit --deploy-mode client \
        --conf "spark.driver.bindAddress=$SPARK_DRIVER_BIND_ADDRESS" \
        --conf "spark.executorEnv.SPARK_DRIVER_POD_IP=$SPARK_DRIVER_BIND_ADDRESS" "$@"
    ;;
executor)
    # An option and its value can be two variables, so 10 must follow 9.
    options=()
    for name in $(printf '%s\n' "${!SPARK_JAVA_OPT_@}" | sort -V); do options+=("${!name}"); done
    classes=
    for entry in "${SPARK_CONF_DIR-}" "${HADOOP_CONF_DIR-}" "${SPARK_CLASSPATH-}" "$SPARK_HOME/jars/*" \
        "${SPARK_EXTRA_CLASSPATH-}" "${SPARK_DIST_CLASSPATH-}"; do
        classes+=${entry:+$entry:}
    done
    exec java "${options[@]}" "-Xms$SPARK_EXECUTOR_MEMORY" "-Xmx$SPARK_EXECUTOR_MEMORY" -cp "$classes$PWD" \
        org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend \
        --driver-url "$SPARK_DRIVER_URL" --app-id "$SPARK_APPLICATION_ID" \
        --executor-id "$SPARK_EXECUTOR_ID" --cores "$SPARK_EXECUTOR_CORES" \
        --hostname "$SPARK_EXECUTOR_POD_IP" --podName "$SPARK_EXECUTOR_POD_NAME" \
        --resourceProfileId "$SPARK_RESOURCE_PROFILE_ID"
    ;;
"" | -h | --help | --version)
    exec dnlg "${1:---help}"
    ;;
-*)
    # Runners differ in which flag comes first, and dnlg takes no other before its command.
    exec /opt/apache/beam/boot "$@"
    ;;
*/* | bash | sh | python | dnlg | dask | spark-submit | spark-class)
    exec "$@"
    ;;
*)
    exec dnlg "$@"
    ;;
esac
