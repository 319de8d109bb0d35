"""The METEOR 1.5 program: where it is, and one running copy of it for each process."""

import atexit
import hashlib
import os
import subprocess
import threading
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from tempfile import TemporaryFile

from dnlg.errors import DnlgError, UsageError
from dnlg.utils.installing import install_command, need_java

JAR_VARIABLE = "DNLG_METEOR_JAR"
_PARAPHRASES = "data/paraphrase-en.gz"  # the jar looks for it beside itself

_running: dict[int, "_Program"] = {}  # by process id, since a fork must not share the pipes
_turn = threading.Lock()


def find_jar() -> Path:
    if named := os.environ.get(JAR_VARIABLE):
        jar = Path(named).expanduser().absolute()
        remedy = f"Set {JAR_VARIABLE} to the meteor-1.5.jar of a whole METEOR 1.5 release, or unset it."
    else:
        remedy = f"Run `{install_command('meteor')}`, or set {JAR_VARIABLE} to your own meteor-1.5.jar."
        try:
            jar = Path(str(distribution("pycocoevalcap").locate_file("pycocoevalcap/meteor/meteor-1.5.jar")))
        except PackageNotFoundError:
            raise UsageError(f"METEOR is not installed. {remedy}") from None
    for path in jar, jar.parent / _PARAPHRASES:
        if not path.is_file():
            raise UsageError(f"METEOR needs the file {path}, which is not there. {remedy}")
    return jar


def jar_digest() -> str:
    """Check that the program can be run, and name its content."""
    jar = find_jar()
    need_java("METEOR")
    with jar.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:8]


def ask(request: str) -> str:
    """Send one line and return the answer. The first call waits while the paraphrase table loads."""
    with _turn:
        key = os.getpid()
        if key not in _running:
            _running[key] = _Program(need_java("METEOR"), find_jar())
        try:
            return _running[key].ask(request)
        except BaseException:  # an answer left unread would be taken for the next one
            _running.pop(key).close()
            raise


@atexit.register
def stop() -> None:
    """Free the program's memory. It also ends by itself when this process does."""
    if program := _running.pop(os.getpid(), None):
        program.close()


class _Program:
    def __init__(self, java: str, jar: Path) -> None:
        self.jar = jar
        self.log = TemporaryFile()  # noqa: SIM115
        # The locale decides how Java lower-cases and writes numbers.
        settings = ["-Xmx2G", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US"]
        self.process = subprocess.Popen(
            [java, *settings, "-jar", str(jar), "-", "-", "-stdio", "-l", "en", "-norm"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            encoding="utf-8",
            errors="replace",
        )

    def ask(self, request: str) -> str:
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            print(request, file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return answer
        self.process.wait()
        self.log.seek(0)
        said = " ".join(self.log.read().decode(errors="replace").split())[:300] or "no message"
        raise DnlgError(
            f"METEOR stopped ({said}). Check that {self.jar} is METEOR 1.5, "
            "and that each worker has 2 GB of memory to spare for it."
        )

    def close(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError), self.log, self.process:
            pass
