import pytest

import dnlg
from dnlg.errors import UsageError
from dnlg_jobs.demo import NEW_PRODUCTS


def test_check_skips_the_rows_that_have_a_text(frame, opened):
    frame["description"] = ["Mine."] * 17 + [None] * 3
    assert [dnlg.check(frame, opened, only_missing=only).rows for only in (False, True)] == [20, 3]


@pytest.mark.parametrize("keys", [{"table": "x"}, {"query": "SELECT 1"}])
def test_a_table_or_a_query_needs_a_database(frame, opened, keys):
    for call in (
        lambda given: dnlg.check(given, opened, **keys),
        lambda given: dnlg.train(given, **keys),
        lambda given: dnlg.report(given, opened, **keys),
        lambda given: dnlg.evaluate(["A text."], given, **keys),
    ):
        for given in NEW_PRODUCTS, frame:
            with pytest.raises(UsageError, match="for a database"):
                call(given)
