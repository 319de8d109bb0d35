"""The jobs as Python functions, which `dnlg` exports. They run what the commands of the same names run."""

from dnlg_jobs.api.functions import check, evaluate, report, train
from dnlg_jobs.api.jobs import Report
from dnlg_jobs.api.models import save, summary
from dnlg_pipelines.auditing.forecast import Forecast

__all__ = ["Forecast", "Report", "check", "evaluate", "report", "save", "summary", "train"]
