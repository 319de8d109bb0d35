from dnlg_pipelines.dataflow import lookups, tasks
from dnlg_pipelines.dataflow.stages import Map
from dnlg_pipelines.engines.local_engine import LocalEngine


def stored(engine, name, parts, kind):
    return engine.run(Map(name, lambda rows, _: rows, kind), engine.create(name, parts))


def test_rows_keep_their_order_and_a_common_key_travels_once_a_part(tmp_path, monkeypatch):
    engine = LocalEngine(tmp_path, workers=1)
    parts = [["common"] * 200 + [f"rare {number}"] for number in range(12)] + [["absent"]]
    rows = stored(engine, "rows", parts, str)
    table = stored(engine, "table", [[("common", "c"), ("rare 3", "r"), ("unasked", "u")]], lookups.Entry)

    sent, packed = [], tasks.packed
    monkeypatch.setattr(tasks, "packed", lambda items, kind: sent.extend(items) or packed(items, kind))
    found = lookups.look_up(engine, "values", rows, str, lambda row: [row], table)
    values = {"common": {"common": "c"}, "rare 3": {"rare 3": "r"}}
    assert list(found.read()) == [(row, values.get(row, {})) for part in parts for row in part]
    assert sum(item[0] == "common" for item in sent) == 12 + 1 + 12  # asked, offered and answered

    missing = lookups.missing(engine, "missing", rows, lambda row: [row], table)
    assert sorted(missing.read()) == sorted({row for part in parts for row in part} - values.keys())
