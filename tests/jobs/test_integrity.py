"""Inputs that change and caches that are damaged: a run ends in the right output, or in a clear error."""

import csv
import gzip
import io
import json
import os
import random
import shutil
import stat
import threading
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnlg import storage
from dnlg.errors import DnlgError
from dnlg.formats import ReadOptions, plan_pieces, read_piece
from dnlg.storage import pinning
from dnlg_jobs.cli import main
from dnlg_jobs.demo import NEW_PRODUCTS, NEW_SENTENCES
from dnlg_pipelines.dataflow import cache as caching
from dnlg_pipelines.dataflow import stages
from dnlg_pipelines.generation import generate as generation
from dnlg_pipelines.results import parts

SEEDS = range(int(os.environ.get("DNLG_TEST_SEEDS", 12)))


def saved(rows, suffix):
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), sink := io.BytesIO(), row_group_size=200)
        return sink.getvalue()
    if suffix == "jsonl.gz":
        return gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode(), mtime=0)
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def many(products, count, letter="a"):
    return [products[n % 3] | {"id": f"p{n}", "name": f"Model {letter}{n}"} for n in range(count)]


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def published(out):
    return {name: content for name, content in files_of(out).items() if name.name != "manifest.json"}


def ending(*arguments):
    """The exit code and the log. A traceback is no clear error, and fails the test."""
    with (
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as end,
    ):
        main([*map(str, arguments), "--workers", "1"])
    return end.value.code, err.getvalue()


@contextmanager
def meddling(folder, strikes):
    """A moment is when the run opens or renames a file in `folder`. `strikes` has an action for some."""
    moments, lock, busy = [], threading.RLock(), []

    def watched(usual):
        def call(path, *arguments, **options):
            with lock:
                if not busy and str(path).startswith(str(folder)):
                    busy.append(True)
                    moments.append(path)
                    strikes.get(len(moments), lambda: None)()
                    busy.clear()
            return usual(path, *arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", watched(Path.open))
        patch.setattr(os, "replace", watched(os.replace))
        yield moments


def damage(cache, chance):
    files = sorted(path for path in cache.rglob("*") if path.is_file() and path.stat().st_size)
    if not files:
        return
    path = chance.choice(files)
    content = bytearray(path.read_bytes())
    at = chance.randrange(len(content))
    flipped = content[:at] + bytes([content[at] ^ 1 << chance.randrange(8)]) + content[at + 1 :]
    other = chance.choice([each for each in files if each.suffix == path.suffix]).read_bytes()
    if (
        spoilt := chance.choice([flipped, flipped, content[:at], b"", bytes(len(content)), other, None])
    ) is None:
        path.unlink()
    else:
        path.write_bytes(spoilt)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl.gz"])
def test_an_input_that_changes_at_any_moment(model, products, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(pinning, "_SMALLEST_BLOCK", 1 << 10)
    source, out, cache = tmp_path / f"in.{suffix}", tmp_path / "out", tmp_path / "cache"
    command = "generate", source, "--model", model, "--out", out, "--cache", cache
    first, *others = (
        saved(rows, suffix) for rows in (many(products, 900), many(products, 900, "b"), many(products, 500))
    )
    right = {}
    for content in *others, first:
        source.write_bytes(content)
        shutil.rmtree(cache, ignore_errors=True)
        with meddling(tmp_path, {}) as moments:
            assert ending(*command)[0] == 0
        right[content] = published(out)
    last_use = max(at for at, path in enumerate(moments, 1) if path == source)

    codes = set()
    for seed in SEEDS:
        chance = random.Random(seed)
        shutil.rmtree(cache)
        shutil.rmtree(out)
        # From the third, when the file is pinned. It may be put back as it was, as by a second export.
        at, other = chance.randint(3, last_use + 8), chance.choice([*others, first[: len(first) // 2], None])
        strikes = {at: source.unlink if other is None else lambda other=other: source.write_bytes(other)}
        if chance.random() < 0.6:
            strikes[at + chance.randint(1, 4)] = lambda: source.write_bytes(first)
        with meddling(tmp_path, strikes):
            code, err = ending(*command)
        codes.add(code)
        if code:
            assert (code, f"{source} changed" in err, out.exists()) == (1, True, False), (seed, err)
        else:
            assert published(out) == right[first], seed
        source.write_bytes(first)
        assert ending(*command)[0] == 0
        assert published(out) == right[first], seed
    assert 1 in codes


@pytest.mark.parametrize("job", ["generate", "previous", "deepen"])
def test_a_cache_that_is_damaged_at_any_moment(model, products, tmp_path, job):
    source, out, cache = tmp_path / "in.csv", tmp_path / "out", tmp_path / "cache"
    source.write_bytes(saved([*many(products, 260), dict.fromkeys(products[0], "")], "csv"))
    command = ["deepen", NEW_SENTENCES] if job == "deepen" else ["generate", source, "--model", model]
    command += ["--cache", cache]
    if job == "previous":
        assert ending(*command, "--out", tmp_path / "earlier")[0] == 0
        command += ["--previous", tmp_path / "earlier"]
        shutil.rmtree(cache)
    command += ["--out", out]
    with meddling(tmp_path, {}) as moments:
        assert ending(*command)[0] == 0
    right = published(out)

    for seed in SEEDS:
        chance = random.Random(seed)
        shutil.rmtree(out)
        if seed % 2:  # between runs, it is mended unasked
            for _ in range(chance.randint(1, 12)):
                damage(cache, chance)
        else:
            shutil.rmtree(cache)
            strikes = dict.fromkeys(
                chance.sample(range(len(moments)), 4), lambda chance=chance: damage(cache, chance)
            )
            with meddling(tmp_path, strikes):
                code, err = ending(*command)
            if code:
                assert (code, "run the command again" in err.lower(), out.exists()) == (1, True, False), (
                    seed,
                    err,
                )
            else:
                assert published(out) == right, seed
                shutil.rmtree(out)
        code, err = ending(*command)
        assert (code, published(out)) == (0, right), (seed, err)


def test_a_file_that_is_half_rewritten_while_it_is_read(tmp_path, products):
    source, content = tmp_path / "in.csv", saved(many(products, 9_000), "csv")
    source.write_bytes(content)
    (piece,) = plan_pieces([str(source)], ReadOptions())
    rows = read_piece(piece)
    next(rows)
    source.write_bytes(content[: content.index(b"\n", len(content) // 2) + 1])
    with pytest.raises(DnlgError, match="changed") as caught:
        list(rows)
    assert caught.value.exit_code == 1
    source.write_bytes(content)
    assert sum(1 for _ in read_piece(piece)) == 9_000


@pytest.fixture
def generate(cli, model, tmp_path):
    flags = "--model", model, "--out", tmp_path / "out", "--cache", tmp_path / "cache"
    return lambda *arguments, code=0: cli("generate", *flags, *arguments, code=code)


def before(monkeypatch, owner, name, action):
    usual = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: (action(), usual(*arguments))[1])


def test_an_input_that_was_still_being_written_replaces_nothing(
    generate, products, save, tmp_path, monkeypatch
):
    generate(save("in.csv", products))
    earlier, source = files_of(tmp_path / "out"), save("in.csv", products[:2])
    before(monkeypatch, parts, "gather", lambda: save("in.csv", products[1:]))
    assert f"{source} changed" in generate(source, code=1).err
    assert files_of(tmp_path / "out") == earlier


def test_only_the_damaged_part_is_redone(generate, products, save, tmp_path, result):
    source = save("in.csv", many(products, 600))
    generate(source)
    right = result(tmp_path / "out").texts
    shutil.rmtree(tmp_path / "out")
    min(
        tmp_path.glob("cache/generate-*/*.parquet"), key=lambda path: pq.read_metadata(path).num_rows
    ).write_bytes(b"")
    generate(source)
    again = result(tmp_path / "out")
    assert again.texts == right
    assert {"stage": "generate", "rows": 600, "new_rows": 100} in again.manifest["work"]


def test_a_damaged_output_is_neither_up_to_date_nor_carried_over(generate, tmp_path):
    generate(NEW_PRODUCTS)
    right, part = published(tmp_path / "out"), tmp_path / "out/texts/part-00000.parquet"
    part.write_bytes(part.read_bytes().replace(b"PAR1", b"PAR0", 1))
    assert "damaged" in generate(NEW_PRODUCTS, "--previous", tmp_path / "out", code=3).err
    generate(NEW_PRODUCTS)
    assert published(tmp_path / "out") == right


def test_an_output_that_lacks_rows_replaces_nothing(generate, tmp_path, monkeypatch):
    generate(NEW_PRODUCTS, "--limit", 3)
    earlier = files_of(tmp_path / "out")
    monkeypatch.setattr(parts, "gather", lambda _, texts: replace(texts, parts=()))
    assert "20 rows were read, but the new output holds 0" in generate(NEW_PRODUCTS, code=1).err
    assert files_of(tmp_path / "out") == earlier


def test_a_previous_output_that_is_replaced_meanwhile_is_not_used(
    cli, generate, model, tmp_path, monkeypatch
):
    earlier, other = tmp_path / "earlier", tmp_path / "other"
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", earlier)
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", other, "--top", 2)
    before(monkeypatch, generation, "joining", lambda: shutil.copytree(other, earlier, dirs_exist_ok=True))
    assert "was replaced" in generate(NEW_PRODUCTS, "--previous", earlier, code=1).err
    assert not list(tmp_path.glob("cache/generate*/*.done"))


def test_a_model_that_is_replaced_meanwhile_is_not_used(cli, tree_model, tmp_path, monkeypatch):
    model = shutil.copytree(tree_model, tmp_path / "model")
    other = Path(__file__).parents[1] / "fixtures/format-1/trees-model"
    before(monkeypatch, caching, "seal", lambda: shutil.copytree(other, model, dirs_exist_ok=True))
    monkeypatch.setattr(stages, "_loaded", type(stages._loaded)())
    flags = "--model", model, "--out", tmp_path / "out", "--cache", tmp_path / "cache"
    assert "model was replaced" in cli("deepen", NEW_SENTENCES, *flags, code=1).err
    assert not list(tmp_path.glob("cache/deepen*/*.done"))


def test_results_are_on_the_disk_before_anything_vouches_for_them(generate, tmp_path, monkeypatch):
    synced, listed, vouched = set(), set(), []
    fsync, rename = os.fsync, os.replace

    def note(descriptor):
        fsync(descriptor)
        synced.add((status := os.fstat(descriptor)).st_ino)
        if stat.S_ISDIR(status.st_mode):
            listed.update((status.st_ino, name) for name in os.listdir(descriptor))

    def check(staging, target):
        if target.name == "_SUCCESS":
            due = [path for path in target.parent.rglob("*") if path != staging]
        else:
            due = list(target.parent.glob("*.parquet")) if target.suffix == ".done" else []
        for path in due:
            assert path.stat().st_ino in synced and (path.parent.stat().st_ino, path.name) in listed, path
        vouched.extend(due)
        rename(staging, target)

    monkeypatch.setattr(os, "fsync", note)
    monkeypatch.setattr(os, "replace", check)
    generate(NEW_PRODUCTS)
    assert {"part-00000.parquet", "manifest.json"} < {path.name for path in vouched}
    assert any(path.parent.name.startswith("generate-") for path in vouched)
    assert (tmp_path.stat().st_ino, "out") in listed


def test_private_rows_stay_private(cli, model, tmp_path, monkeypatch):
    monkeypatch.setenv("DNLG_HOME", str(tmp_path / "home"))
    (tmp_path / "out").mkdir(0o700)
    modes, copy_file = [], storage.copy_file
    monkeypatch.setattr(
        storage,
        "copy_file",
        lambda part, to: (copy_file(part, to), modes.append(to.parents[1].stat().st_mode)),
    )
    assert ending("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / "out")[0] == 0
    modes += [(tmp_path / name).stat().st_mode for name in ("out", "home/stages")]
    assert list(map(stat.S_IMODE, modes)) == [0o700] * 3
