"""Reads an Arrow table row by row, which the readers by column must agree with."""

from dnlg.formats import check_settled
from dnlg.formats.reading import _entries, plan_table
from dnlg.formats.records.rows import make_rows


def read_table(table, options):
    piece = plan_table(table, options)
    check_settled([piece])
    return make_rows(_entries(table), piece)
