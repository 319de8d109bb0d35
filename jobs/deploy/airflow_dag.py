"""The nightly job for Airflow 3.2 or later. Copy this file and nightly.yaml into the DAGs folder."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowFailException

# dnlg has an environment of its own, so that its pins and Airflow's need not agree.
DNLG = os.environ.get("DNLG_COMMAND", "/opt/dnlg/bin/dnlg")
CONF = str(Path(__file__).with_name("nightly.yaml"))
CACHE = "s3://my-bucket/cache"


def dnlg(*arguments: str) -> None:
    done = subprocess.run([DNLG, *arguments, "--cache", CACHE])
    if done.returncode in (2, 3):  # this exception skips the retries
        raise AirflowFailException(f"dnlg exited with {done.returncode}, which no retry can mend.")
    done.check_returncode()


@dag(
    schedule="30 2 * * *",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,  # a run reads the data as it is now, so a missed night needs no run of its own
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=10)},
)
def dnlg_nightly() -> None:
    @task(execution_timeout=timedelta(hours=6))
    def run() -> None:
        dnlg("run", CONF)

    @task
    def prune() -> None:
        dnlg("prune", "--older-than", "14")

    run() >> prune()


dnlg_nightly()
