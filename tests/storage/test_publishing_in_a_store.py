"""Replacing a result where nothing can be renamed or locked."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg_pipelines import locks
from dnlg_pipelines.results import publishing


@pytest.fixture(autouse=True)
def quick_leases(monkeypatch):
    monkeypatch.setattr(locks, "RENEWAL", 0.2)


def publish(folder, version, meanwhile=lambda: None):
    def build(staging):
        for name in "same", f"only-{version}":
            storage.write_file(staging / name, version.encode())
        meanwhile()
        return {}

    return publishing.produce(folder, "texts", version, build)


def version_in(files):
    """Of a folder that must be whole."""
    version = json.loads(files["manifest.json"])["fingerprint"]
    data = {name: files[name] for name in files.keys() - {"_SUCCESS", "_REPLACING", "manifest.json"}}
    assert data == dict.fromkeys(["same", f"only-{version}"], version.encode())
    return version


def test_a_run_can_stop_at_any_write(s3, proxy):
    for allowed in count():
        name, writes = f"out{allowed}", count()
        out = proxy.store / name
        publish(out, "old")

        def cut_off(method, path, allowed=allowed, writes=writes):
            changes = method not in ("GET", "HEAD") and ".lock" not in path and not path.endswith("/")
            return changes and next(writes) >= allowed and (403, "AccessDenied")

        proxy.fault = cut_off
        with suppress(DnlgError):
            publish(out, "new")
        proxy.fault = lambda method, path: None
        for files in s3.files(name), *(s3.files(staging) for staging in _stagings(s3)):
            assert "_SUCCESS" not in files or version_in(files)

        publishing.check_target(out, "texts")
        publish(out, "new")
        assert version_in(s3.files(name)) == "new"
        assert not [file for file in s3.files() if file.startswith(".") or file.endswith("_REPLACING")]
        if next(writes) <= allowed:
            break
    assert allowed > 10


def _stagings(store):
    return {name.partition("/")[0] for name in store.files() if ".draft-" in name}


def test_a_users_files_are_safe_even_in_a_half_replaced_folder(s3, proxy):
    out = proxy.store / "out"
    publish(out, "old")
    proxy.fault = lambda method, path: path.endswith("/out/only-new") and (403, "AccessDenied")
    with pytest.raises(UsageError):
        publish(out, "new")
    proxy.fault = lambda method, path: None
    s3.write("out/notes.md", b"mine")
    with pytest.raises(UsageError, match=r"notes\.md"):
        publish(out, "newer")
    assert s3.files("out")["notes.md"] == b"mine"


@pytest.mark.parametrize("where", ["disk", "s3"])
def test_a_second_run_is_turned_away(request, tmp_path, where):
    out = (request.getfixturevalue("s3") if where == "s3" else tmp_path) / "out"

    def second():
        with pytest.raises(DnlgError, match="Another run is writing"):
            publish(out, "second")

    publish(out, "first", second)
    assert publishing.up_to_date(out, "first")


def test_runs_that_start_together_do_not_mix(s3):
    out, inside = s3 / "out", []

    def run(version):
        def work():
            inside.append(version)
            storage.listing(out)
            assert inside.pop() == version and not inside

        with suppress(DnlgError):
            publish(out, version, work)

    publish(out, "old")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, "abcd"))
    assert version_in(s3.files("out"))


def test_the_lease_of_a_run_on_another_machine_expires(s3, monkeypatch):
    monkeypatch.setattr(locks, "EXPIRY", 1)
    s3.write(".out.lock/other.7", b'["another machine", 1]')
    publish(s3 / "out", "new")
    assert not s3.files(".out.lock")


def test_a_run_that_lost_its_lease_publishes_nothing(s3, monkeypatch):
    monkeypatch.setattr(locks, "RENEWAL", 3600)
    with pytest.raises(DnlgError, match="taken over"):
        publish(s3 / "out", "late", lambda: storage.remove_tree(s3 / ".out.lock"))
    assert not s3.files()
