"""`generate_table` on the tables that programs really have."""

from datetime import date
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dnlg
from dnlg_jobs.demo import NEW_PRODUCTS


def said(rows):
    rows = rows.to_pylist() if isinstance(rows, pa.Table) else rows
    return [(row["id"], row["text"], row["omitted"]) for row in rows]


KINDS = {
    "pandas": lambda frame: frame,
    "categories": lambda frame: frame.astype("category"),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object).fillna(pd.NA),
    "named index": lambda frame: frame.set_axis(pd.Index(range(50, 50 + len(frame)), name="season")),
    "id as index": lambda frame: frame.set_index("id"),
    "two levels": lambda frame: frame.assign(shop="Leeds").set_index(["shop", "id"]),
    "dicts": lambda frame: frame.to_dict("records"),
    "polars": lambda _: pl.read_csv(NEW_PRODUCTS),
    "polars categories": lambda _: pl.read_csv(NEW_PRODUCTS).cast({pl.String: pl.Categorical}),
    "polars lists": lambda _: pl.read_csv(NEW_PRODUCTS).with_columns(pl.concat_list("colour")),
    "duckdb": duckdb.from_df,
    "stream": lambda frame: pa.table(frame).to_reader(3),
    "batch": pa.record_batch,
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_gives_the_texts_of_its_csv_file(opened, frame, from_csv, kind):
    assert said(opened.generate_table(KINDS[kind](frame))) == said(from_csv(frame))


@pytest.mark.parametrize(
    "cells",
    [
        [4, np.nan, 12],
        [1.5, True, "big"],
        [1.5, 2, np.int64(3)],
        [date(2024, 3, 1), 5, None],
        [10**30, 1, 2],
        [Decimal("3.5"), Decimal("3.25"), None],
        pd.to_datetime(["2024-03-01", None, "2025-12-31"]),
        pd.period_range("2024-01", periods=3, freq="M"),
        pd.cut([1, 5, 9], [0, 4, 10]),
        pd.arrays.SparseArray([7, 0, 2]),
        np.array([0.1, 2.5, np.nan], np.float32),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_a_cell_is_said_as_in_the_csv_file(opened, frame, from_csv, cells):
    frame = frame[:3].assign(extra=cells)
    expected = from_csv(frame, "--require", "extra")
    assert said(opened.generate_table(frame, require="extra")) == said(expected)


def test_odd_names_and_the_text_column_do_no_harm(opened, frame):
    expected = opened.generate_table(frame)["text"]
    frame[7], frame["description"], frame["when"] = "x", "Old words.", "01/02/2024"
    texts = opened.generate_table(frame)
    assert texts["text"] == expected
    assert {"7", "when"} <= set(texts["omitted"][0].as_py())
    with pytest.raises(dnlg.DataError, match=r"could be 2024-02-01 \(`dates` dmy\)"):
        opened.generate_table(frame, require="when")
    assert "2024-02-01" in opened.generate_table(frame, require="when", dates="dmy")["text"][0].as_py()
    with pytest.raises(dnlg.DataError, match="two columns named 'name'"):
        opened.generate_table(pd.concat([frame, frame["name"]], axis=1))


def test_an_empty_table_has_the_same_columns(opened, frame):
    options = {"keep": "name", "max_rejected": 1}
    schema = opened.generate_table(frame, **options).schema
    for empty in frame[:0], pd.DataFrame(), [], pl.read_csv(NEW_PRODUCTS).clear():
        assert opened.generate_table(empty, **options) == schema.empty_table()


@pytest.mark.parametrize(
    "given", ["new.csv", {"name": "Wren"}, pd.Series(["Wren"]), pl.Series(["Wren"]), None]
)
def test_what_is_no_table_is_refused(opened, given):
    with pytest.raises(dnlg.UsageError, match="is not a table"):
        opened.generate_table(given)


@pytest.mark.parametrize("index", [[5, 3, 1, 0, 2, 4], list("aabbcc")])
def test_texts_go_back_to_their_rows_when_some_are_set_aside(opened, frame, index):
    frame = frame[:6].set_axis(index)
    expected = opened.generate_table(frame)["text"].to_pylist()
    frame.iloc[1, frame.columns.get_loc("colour")] = "#REF!"
    frame.iloc[2, frame.columns.get_loc("colour")] = "r\udce9d"
    frame.iloc[4] = [{"id": "mute", "warehouse": "Reno"}.get(name) for name in frame]
    expected[1] = expected[2] = expected[4] = None
    with pytest.raises(dnlg.DataError, match=r"Row 1 of the table: .*max_rejected=1"):
        opened.generate_table(frame)
    with pytest.raises(dnlg.DataError, match=r"more than max_rejected=0\.4 allows"):
        opened.generate_table(frame, max_rejected=0.4)
    texts = opened.generate_table(frame, max_rejected=0.5, keep="warehouse")
    frame["direct"], frame["aligned"] = texts["text"], texts.to_pandas()["text"]
    assert frame["direct"].tolist() == frame["aligned"].tolist() == expected
    assert texts["code"].to_pylist()[:4] == [None, "bad_value", "bad_encoding", None]
    assert texts["message"].null_count == 3
    assert texts["id"].to_pylist() == frame["id"].tolist()
    assert texts["warehouse"].to_pylist() == frame["warehouse"].tolist()


def test_a_row_of_a_frame_is_a_record(opened, frame):
    frame = frame[:4].convert_dtypes()
    frame.loc[1, "colour"] = pd.NA
    texts = [opened.generate(row).text for _, row in frame.iterrows()]
    assert texts == opened.generate_table(frame)["text"].to_pylist()


def test_labels_of_mixed_types_give_no_row_another_s_text(opened, frame):
    assert opened.generate_table(frame[:3].set_axis([1, "a", 0])).to_pandas().index.tolist() == [
        "1",
        "a",
        "0",
    ]


def test_a_shop_s_variant_rows_get_no_text_and_are_no_fault(opened, frame, from_csv):
    further = pd.DataFrame({"id": [frame["id"][0]], "price": ["$999"]})
    shop = pd.concat([frame[:1], further, frame[1:4]], ignore_index=True)
    texts = said(opened.generate_table(shop))
    assert texts.pop(1) == (frame["id"][0], None, None)
    assert texts == said(from_csv(shop))
    assert "$" not in texts[0][1]
    assert opened.generate_table(shop, max_rejected=0.01)["code"].to_pylist()[:2] == [None, "variant"]


def test_dicts_may_differ_in_their_keys_and_kinds(opened):
    rows = [
        {"name": "Wren", "category": "tent", "colour": "red"},
        {"name": 1984, "category": "jacket", "colour": ["red", "blue"], "size": {"width": 3}},
    ]
    texts = opened.generate_table(rows, require=["size width"])["text"].to_pylist()
    assert texts == [opened.generate(row, require=["size width"]).text for row in rows]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": "nmae"}, "`keep` 'nmae' is not a column"),
        ({"ignore": "nmae"}, "`ignore` 'nmae' is not a column"),
        ({"keep": "id"}, "column of that name"),
        ({"dates": "ymd"}, "`dates` is 'ymd'"),
        ({"max_rejected": 5}, "share from 0 to 1"),
        ({"kep": "name"}, "no option `kep`"),
    ],
)
def test_a_wrong_option_is_named_as_python_has_it(opened, frame, options, message):
    with pytest.raises(dnlg.UsageError, match=message):
        opened.generate_table(frame, **options)


def test_trees_are_kept_beside_and_set_aside_too(demo, tree_model):
    model = dnlg.load(tree_model)
    first, second = (demo[0] / "trees" / "deep" / "deep.conllu").read_text().split("\n\n")[:2]
    frame = pl.DataFrame({"id": [7.0, None, 9.0], "conll": [first, "no tree", second], "n": [1, 2, 3]})
    texts = model.generate_table(frame, keep="n", max_rejected=1).to_pydict()
    assert texts["text"] == [model.generate(first).text, None, model.generate(second).text]
    assert (texts["id"], texts["n"]) == (["7", "table:1", "9"], ["1", "2", "3"])
    assert [bool(code) for code in texts["code"]] == [False, True, False]
