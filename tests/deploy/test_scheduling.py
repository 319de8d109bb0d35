"""The examples in jobs/deploy, with a local folder of the samples in place of their bucket."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS

BUCKET = "s3://my-bucket"
DNLG = Path(sys.executable).with_name("dnlg")


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [name for name in rows[0] if name != "description" or rows[0][name]])
        writer.writeheader()
        writer.writerows({name: row[name] for name in writer.fieldnames} for row in rows)


@pytest.fixture
def job(deploy, tmp_path):
    """A folder that holds the examples, and is their bucket too."""
    folder, catalogue = tmp_path / "job", read(CATALOGUE)
    held_out = catalogue[::10]
    save(folder / "described" / "1.csv", [row for row in catalogue if row not in held_out])
    save(folder / "held-out.csv", held_out)
    save(folder / "products" / "1.csv", [row | {"description": ""} for row in held_out])
    for name in ("nightly.yaml", "nightly.sh", "crontab", "airflow_dag.py", "cronjob.yaml"):
        text = (deploy / name).read_text()
        (folder / name).write_text(text.replace(BUCKET, str(folder)).replace("/srv/dnlg", str(folder)))
        shutil.copymode(deploy / name, folder / name)
    (folder / "credentials").write_text("RETRY_SECONDS=0\n")
    return folder


def fire_cron(job, programs):
    """Run the entry as cron does: by /bin/sh, with only the crontab's variables."""
    *settings, entry = (
        line for line in (job / "crontab").read_text().splitlines() if line and line[0] != "#"
    )
    assert "%" not in entry  # cron would end the command there
    variables = dict(line.split("=", 1) for line in settings)
    variables["PATH"] = variables["PATH"].replace("/opt/dnlg/bin", str(programs))
    kept = ("HOME", "DNLG_HOME", "XDG_CACHE_HOME", "PYTHONPATH")  # these find the parser and the source
    variables |= {name: os.environ[name] for name in kept if name in os.environ}
    command = ["/bin/sh", "-c", entry.split(maxsplit=5)[5]]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)
    return done.stdout + done.stderr


def test_nights_under_cron_and_kubernetes_keep_the_last_good_texts(job, cli, result):
    assert fire_cron(job, DNLG.parent) == ""
    first = result(job / "out").texts
    assert len(first) == len(read(job / "held-out.csv"))

    spec = yaml.safe_load((job / "cronjob.yaml").read_text())["spec"]["jobTemplate"]["spec"]
    (run,), (prune,) = (spec["template"]["spec"][key] for key in ("initContainers", "containers"))
    (mount,) = (each["mountPath"] for each in run["volumeMounts"] if each["name"] == "conf")
    arguments = [each.replace(mount, str(job)) for each in run["args"]]
    arguments += ["--cache", job / "cache", "--workers", 1]  # or `cli` gives its own cache
    shutil.copy(NEW_PRODUCTS, job / "products" / "2.csv")
    save(job / "described" / "1.csv", read(job / "described" / "1.csv")[5:])
    cli(*arguments)
    cli(*prune["args"])
    second = result(job / "out").texts
    assert second[: len(first)] == first
    assert len(second) == len(first) + len(read(NEW_PRODUCTS))
    assert second[-1]["model"] != first[0]["model"]

    (job / "products" / "1.csv").write_text("".join((job / "products" / "1.csv").open().readlines()[:-1]))
    assert "rows_without_text" in cli(*arguments, code=3).err
    assert 3 in spec["podFailurePolicy"]["rules"][-1]["onExitCodes"]["values"]
    assert result(job / "out").texts == second


@pytest.mark.parametrize(
    ("codes", "commands", "failure"),
    [
        ((0, 0), "run prune", None),
        ((1, 137, 0, 0), "run run run prune", None),
        ((1, 1, 1), "run run run", 1),
        ((2,), "run", 2),
        ((1, 3), "run run", 3),
        ((0, 1), "run prune", 1),
    ],
)
def test_cron_retries_what_may_pass_and_mails_only_failures(job, stub, tmp_path, codes, commands, failure):
    calls = stub("dnlg", *codes)
    mail = fire_cron(job, tmp_path / "bin")
    assert [call[0] for call in calls()] == commands.split()
    assert mail == (f"dnlg failed with exit code {failure}\n" if failure else "")


@pytest.mark.parametrize("name", ["crontab", "airflow_dag.py", "cronjob.yaml"])
def test_each_scheduler_prunes_the_cache_that_the_job_fills(deploy, name):
    cache = yaml.safe_load((deploy / "nightly.yaml").read_text())["cache"]
    assert cache in (deploy / name).read_text().replace('"', " ").split()


def test_cron_accepts_the_crontab(deploy):
    # In other crons -n means something else, and might install the file.
    if not (shutil.which("crontab") and Path("/usr/share/doc/cron").is_dir()):
        pytest.skip("Debian's cron is not installed")
    done = subprocess.run(["crontab", "-n", deploy / "crontab"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("version", ["1.31", "1.37"])
def test_the_cronjob_fits_the_kubernetes_schema(deploy, version):
    schemas = pytest.importorskip("kubernetes_validate")
    cronjob = yaml.safe_load((deploy / "cronjob.yaml").read_text())
    assert schemas.validate(cronjob, version, strict=True) == version


@pytest.fixture
def airflow(job, tmp_path):
    """Run the DAG once with the given dnlg, and return whether it succeeded and its log."""
    if not (program := os.environ.get("DNLG_AIRFLOW")):
        pytest.skip("set DNLG_AIRFLOW to the `airflow` command of Airflow 3.2 or later")
    dag = job / "airflow_dag.py"
    dag.write_text(dag.read_text().replace("minutes=10", "seconds=1"))
    variables = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")} | {
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(job),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "SCARF_ANALYTICS": "false",
    }
    subprocess.run([program, "db", "migrate"], env=variables, check=True, capture_output=True, timeout=300)

    def airflow(dnlg):
        command, given = [program, "dags", "test", "dnlg_nightly"], variables | {"DNLG_COMMAND": str(dnlg)}
        done = subprocess.run(command, env=given, capture_output=True, text=True, timeout=600)
        return done.returncode == 0, done.stdout + done.stderr

    return airflow


def test_airflow_runs_the_job(airflow, job, result):
    succeeded, log = airflow(DNLG)
    assert succeeded, log
    assert len(result(job / "out").texts) == len(read(job / "held-out.csv"))


def test_airflow_retries_only_what_may_pass(airflow, stub, tmp_path):
    for codes, commands in [((1, 0, 0), "run run prune"), ((2,), "run"), ((3,), "run")]:
        calls = stub("dnlg", *codes)
        succeeded, log = airflow(tmp_path / "bin" / "dnlg")
        assert [call[0] for call in calls()] == commands.split(), log
        assert succeeded == (codes[-1] == 0), log
