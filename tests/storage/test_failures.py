"""A driver is killed, or a disk fills up: the earlier result stays whole, and a rerun finishes the job."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS

PATIENCE = 600  # seconds
RECEIPT = "dnlg_pipelines.dataflow.cache.write_receipt"
POINTS = {
    "reading": (RECEIPT, "/read-", "after"),
    "generating": (RECEIPT, "/generate-", "after"),
    "drafting": ("dnlg.storage.copy_file", r"\.draft-", "after"),
    "copying over": ("dnlg.storage.copy_file", "/out/manifest.json", "after"),
    "swapped": ("dnlg_pipelines.results.swapping.swap", "", "after"),
    "parsing": (RECEIPT, "/parse", "after"),
    "sealing": ("dnlg.storage.write_file", "_SUCCESS", "before"),
}


class Site:
    """Where a test keeps its results and cache: on disk, or in a store."""

    def __init__(self, folder, store):
        self.folder, self.store, self.copies = folder, store, 0

    def __truediv__(self, name):
        return self.store.uri(name) if self.store else str(self.folder / "site" / name)

    def look(self):
        self.copies += 1
        copy = self.folder / f"copy{self.copies}"
        return self.store.download("", copy) if self.store else shutil.copytree(self.folder / "site", copy)


@pytest.fixture
def site(request, tmp_path):
    return Site(tmp_path, request.getfixturevalue("s3") if request.param == "s3" else None)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Four files, and so four tasks."""
    folder = tmp_path_factory.mktemp("inputs")
    header, *rows = NEW_PRODUCTS.read_text().splitlines(keepends=True)
    for number in range(4):
        (folder / f"{number}.csv").write_text("".join([header, *rows[number::4]]))
    return folder


@pytest.fixture(scope="module")
def undisturbed(cli, result, inputs, model, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed") / "out"
    cli("generate", inputs, "--model", model, "--out", out)
    return result(out)


@pytest.fixture
def faulty(tmp_path):
    """Run the command in a process of its own, and wait for its workers to end too."""

    def faulty(fault, *arguments):
        path = [str(Path(__file__).parent / "faults"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, path)),
            "FAULT": json.dumps(fault),
            "FAULT_ALIVE": str(tmp_path / "alive"),
            "TMPDIR": str(tmp_path),
        }
        command = [sys.executable, "-m", "dnlg_jobs", *map(str, arguments)]
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
        ) as driver:
            try:
                err = driver.communicate(timeout=PATIENCE)[1]
                assert _all_end(tmp_path / "alive"), "a worker outlived its driver"
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(driver.pid, signal.SIGKILL)
                raise
        return driver.returncode, err

    return faulty


def _all_end(alive):
    deadline = time.monotonic() + PATIENCE
    with alive.open() as file:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            time.sleep(0.1)
    return False


def _files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _check_whole(site):
    for success in site.rglob("_SUCCESS"):
        files = _files(success.parent)
        sizes = {name: len(files[name]) for name in files.keys() - {"_SUCCESS", "manifest.json"}}
        assert sizes == json.loads(files["manifest.json"])["files"]


def _check_tidy(site, result):
    assert sorted(path.name for path in site.iterdir()) == ["cache", result]
    assert not list(site.rglob("scratch-*"))


def _work(manifest, stage):
    return next((work["new_rows"], work["rows"]) for work in manifest["work"] if work["stage"] == stage)


@pytest.mark.parametrize(
    ("site", "point", "workers"),
    [
        ("disk", "reading", 1),
        ("disk", "generating", 2),
        ("disk", "drafting", 1),
        ("disk", "swapped", 1),
        ("s3", "generating", 2),
        ("s3", "drafting", 1),
        ("s3", "copying over", 1),
    ],
    indirect=["site"],
)
def test_killed_generation_resumes(cli, result, faulty, inputs, model, undisturbed, site, point, workers):
    command = ["generate", inputs, "--model", model, "--out", site / "out"]
    cli(*command, "--limit", 2)
    earlier = _files(site.look() / "out")
    command += ["--cache", site / "cache"]

    code, err = faulty([*POINTS[point], "kill"], *command, "--workers", workers)
    assert code == -signal.SIGKILL, err
    _check_whole(after := site.look())
    assert (_files(after / "out") == earlier) == (point not in ("copying over", "swapped"))

    cli(*command, "--workers", 1)
    done = result((end := site.look()) / "out")
    assert done.texts == undisturbed.texts
    assert done.manifest["counts"] == undisturbed.manifest["counts"]
    _check_whole(end)
    _check_tidy(end, "out")
    if point in ("copying over", "swapped"):  # the killed run's own result
        assert (end / "out/manifest.json").read_bytes() == (after / "out/manifest.json").read_bytes()
    else:
        new, rows = _work(done.manifest, "read" if point == "reading" else "generate")
        assert new < rows


@pytest.mark.parametrize(
    ("site", "point", "workers"), [("disk", "parsing", 2), ("s3", "sealing", 1)], indirect=["site"]
)
def test_killed_training_resumes(cli, result, faulty, model, site, point, workers):
    command = ["train", CATALOGUE, "--model", site / "model", "--cache", site / "cache"]
    code, err = faulty([*POINTS[point], "kill"], *command, "--workers", workers)
    assert code == -signal.SIGKILL, err
    assert not list(site.look().rglob("_SUCCESS"))

    cli(*command, "--workers", 1)
    done, usual = result((end := site.look()) / "model").manifest, result(model).manifest
    assert (done["digest"], done["counts"]) == (usual["digest"], usual["counts"])
    assert _work(done, "read")[0] == 0
    _check_tidy(end, "model")


@pytest.mark.parametrize("site", ["disk"], indirect=True)
@pytest.mark.parametrize(("point", "workers"), [("reading", 1), ("generating", 2), ("drafting", 1)])
def test_no_room(cli, result, faulty, inputs, model, undisturbed, site, point, workers):
    command = ["generate", inputs, "--model", model, "--out", site / "out"]
    cli(*command, "--limit", 2)
    earlier = _files(site.look() / "out")
    command += ["--cache", site / "cache"]

    code, err = faulty([*POINTS[point][:2], "before", "full"], *command, "--workers", workers)
    assert code == 1, err
    assert "Traceback" not in err
    assert "free space" in err.splitlines()[-1]
    assert (site / ("" if point == "drafting" else "cache")) in err.splitlines()[-1]
    after = site.look()
    assert _files(after / "out") == earlier
    _check_tidy(after, "out")

    cli(*command, "--workers", 1)
    assert result(site.look() / "out").texts == undisturbed.texts


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]
    if sys.platform != "linux" or os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk is not allowed here")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("full", ["out", "cache"])
def test_a_disk_that_is_really_full(cli, result, inputs, model, undisturbed, small_disk, tmp_path, full):
    out, cache = ((small_disk if name == full else tmp_path) / name for name in ("out", "cache"))
    command = ["generate", inputs, "--model", model, "--out", out, "--cache", cache]
    cli(*command, "--limit", 2)
    earlier = _files(out)
    (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - 8192))

    err = cli(*command, code=1).err
    assert f"No space left on device: '{small_disk}" in err
    assert "Traceback" not in err
    assert _files(out) == earlier
    assert not list(tmp_path.rglob(".*"))

    (small_disk / "filler").unlink()
    cli(*command)
    assert result(out).texts == undisturbed.texts
