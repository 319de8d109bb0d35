"""An output's report: one page that stands alone, and whose size does not depend on the output's."""

from dnlg_jobs.reporting.publish import check_output, refresh, write_report

__all__ = ["check_output", "refresh", "write_report"]
