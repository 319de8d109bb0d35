"""Reads an Arrow table row by row, which the readers by column must agree with."""

from dnlg.formats import check_settled
from dnlg.formats.reading import plan_table
from dnlg.formats.records.rows import make_rows
from dnlg.formats.tabular.parquet import table_entries


def read_table(table, options):
    piece = plan_table(table, options)
    check_settled([piece])
    return make_rows(table_entries(table), piece)
