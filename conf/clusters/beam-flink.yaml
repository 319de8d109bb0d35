# Flink. Beam downloads its job server and starts it here, once for the job, which needs Java.
engine: beam
runner: flink
image: registry.example.com/dnlg:0.1.0
cache: s3://my-bucket/dnlg/cache
beam_options:
  - --flink_master=flink-jobmanager.example.com:8081
  - --flink_version=1.20  # the cluster's
  - --parallelism=8
