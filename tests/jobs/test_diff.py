import json

import pytest

from dnlg_pipelines.auditing import diffing_pairs


@pytest.fixture(params=[100_000, 2], ids=["whole", "sharded"])
def diff(request, cli, model, save, tmp_path, monkeypatch):
    monkeypatch.setattr(diffing_pairs, "SHARD_ROWS", request.param)

    def diff(old, new, *flags):
        for name, rows, own in ("old", old, ()), ("new", new, flags):
            source = save(f"{name}.csv", rows)
            cli("generate", source, "--model", model, "--out", tmp_path / name, "--max-rejected", 1, *own)
        found = json.loads(cli("diff", tmp_path / "old", tmp_path / "new", "--json").out)
        return found | {"counts": {name: count for name, count in found["counts"].items() if count}}

    return diff


@pytest.fixture
def unnamed(products):
    return [{name: cell for name, cell in row.items() if name != "id"} for row in products[:4]]


def blank(row):
    return dict.fromkeys(row, "") | {"id": row["id"]}


def test_each_row_gets_its_class(diff, products):
    same, edited, removed, added, broken, mended, hopeless = products[:7]
    old = [same, edited, removed, broken, blank(mended), blank(hopeless)]
    found = diff(old, [blank(hopeless), mended, blank(broken), added, edited | {"price": "$1"}, same])
    assert [(row["id"], row["class"], row["reasons"]) for row in found["rows"]] == [
        (mended["id"], "no_longer_rejected", ["record"]),
        (broken["id"], "newly_rejected", ["record"]),
        (added["id"], "added", []),
        (edited["id"], "changed", ["record"]),
        (removed["id"], "removed", []),
    ]
    assert (list(found["counts"].values()), found["reasons"]) == ([1] * 7, {"record": 1})
    assert edited["price"] in found["rows"][3]["old"]["text"]
    assert found["rows"][1]["new"]["code"] == "empty_record"


def test_rows_without_ids_may_move_and_repeat(diff, unnamed):
    a, b, c, d = unnamed
    assert diff([a, a, b, c, c], [d, c, b, a, a, a])["counts"] == {"unchanged": 4, "added": 2, "removed": 1}


def test_rows_that_share_an_id_are_paired_with_their_likes(diff, products):
    a, b, c = (row | {"id": "7"} for row in products[:3])
    assert diff([a, b, c], [c | {"price": "$1"}, b, a])["counts"] == {"unchanged": 2, "changed": 1}


def test_ids_on_one_side_only_are_passed_over(diff, products, unnamed):
    assert diff(unnamed[::-1], products[:4])["counts"] == {"unchanged": 4}


def test_a_changed_setting_is_named(diff, unnamed):
    found = diff(unnamed, unnamed, "--ignore", "price", "--top", 2)
    assert found["counts"] == {"changed": 4}
    assert found["settings"] == {"top": {"old": 1, "new": 2}, "ignore": {"old": [], "new": ["price"]}}
    assert found["reasons"].keys() - {"status"} == {"record", "settings.ignore"}


def test_a_moved_row_that_a_ban_rejects_is_known_by_its_content(diff, unnamed):
    found = diff(unnamed, unnamed[::-1], "--ban", unnamed[0]["name"])
    assert found["counts"] == {"unchanged": 3, "newly_rejected": 1}
    assert found["rows"][0]["reasons"] == ["settings.ban"]


def test_another_model_and_version_are_reasons(cli, model, catalogue, products, save, tmp_path):
    source = save("in.csv", products)
    cli("train", save("few.csv", catalogue[:30]), "--model", tmp_path / "other")
    cli("generate", source, "--model", model, "--out", tmp_path / "old")
    cli("generate", source, "--model", tmp_path / "other", "--out", tmp_path / "new")
    manifest = json.loads((tmp_path / "old" / "manifest.json").read_text())
    manifest["versions"]["dnlg"] = "0.0.0"
    (tmp_path / "old" / "manifest.json").write_text(json.dumps(manifest))
    found = json.loads(cli("diff", tmp_path / "old", tmp_path / "new", "--json", "--limit", 2).out)
    assert found["reasons"]["model"] == found["reasons"]["version"] == found["counts"]["changed"] > 2
    assert len(found["rows"]) == 2


def test_the_summary_is_short_and_safe(cli, diff, products, tmp_path):
    diff(products[:6], [row | {"name": "\x1b[2J\u202eRed"} for row in products[:5]])
    shown = cli("diff", tmp_path / "old", tmp_path / "new", "--limit", 2).out
    assert shown.startswith("Texts: 0 unchanged, 5 changed, 1 removed.")
    assert shown.replace("\n", "").isprintable()
    assert all(part in shown for part in (r"\x1b[2J", f"{products[5]['id']}: removed", "And 4 more"))


def test_trees_and_wrong_folders(cli, demo, model, result):
    out = demo[0] / "trees" / "out"
    assert cli("diff", out, out).out == f"Texts: {len(result(out).texts)} unchanged, 0 changed.\n"
    assert "not an output folder" in cli("diff", out, model, code=2).err
