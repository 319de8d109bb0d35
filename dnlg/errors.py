"""Errors, classed by what the operator should do. A message gives the problem, cause and next step."""


class DnlgError(Exception):
    """The run failed for a reason outside the user's input, and is worth retrying."""

    exit_code = 1


class UsageError(DnlgError):
    """The command, its configuration or the installation is wrong."""

    exit_code = 2


class DataError(DnlgError):
    """The data cannot be used."""

    exit_code = 3


class RowError(DataError):
    """One row cannot be used. Batch jobs reject the row and go on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
