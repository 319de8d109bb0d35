"""Beam's local job service. It takes `--job-port N`, as the job server of Beam's Flink runner does."""

import runpy
import sys

import grpc

make_server = grpc.server


def make_local_server(*args, **kwargs):
    """The service's own workers would be served on every interface."""
    server = make_server(*args, **kwargs)
    listen = server.add_insecure_port
    server.add_insecure_port = lambda address: listen(address.replace("[::]", "localhost"))
    return server


grpc.server = make_local_server
sys.argv[1:] = ["--port", sys.argv[sys.argv.index("--job-port") + 1]]
runpy.run_module(
    "apache_beam.runners.portability.local_job_service_main", run_name="__main__", alter_sys=True
)
