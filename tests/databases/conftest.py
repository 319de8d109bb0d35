"""The same empty database in SQLite, DuckDB and a real PostgreSQL."""

import csv
import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import duckdb
import pytest

PASSWORD = "kestrel@wharf/9 'x"


@pytest.fixture(scope="session")
def port():
    """That of a server on loopback, which asks for a password."""
    folders = [f"{sys.prefix}/postgresql/bin", os.environ["PATH"], *glob.glob("/usr/lib/postgresql/*/bin")]
    initdb = shutil.which("initdb", path=os.pathsep.join(folders))
    if not initdb:
        pytest.skip("PostgreSQL is not installed; `make test` installs it")
    with socket.create_server(("127.0.0.1", 0)) as free:
        number = free.getsockname()[1]
    user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="dnlg-postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, f"{folder}/password") if user else ():
            shutil.chown(path, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        run(
            "initdb", "-U", "owner", "--pwfile=password", "-A", "scram-sha-256", "-EUTF8", "--no-locale", "-N"
        )
        options = f"-p {number} -h 127.0.0.1 -k '' -F -c timezone=UTC"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield number
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@dataclass(frozen=True)
class Database:
    kind: str
    url: str  # as a user gives it
    name: str  # as dnlg shows it
    password = PASSWORD

    def connect(self):
        if self.kind == "sqlite":
            return sqlite3.connect(self.url, isolation_level=None)
        if self.kind == "duckdb":
            return duckdb.connect(self.url)
        from adbc_driver_postgresql import dbapi

        return dbapi.connect(self.url, autocommit=True)

    def run(self, *statements):
        """Returns the rows of the last."""
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall() if statements[-1].startswith("SELECT") else None

    def load(self, table, sample, more=""):
        """One of the demo's files, with empty cells as NULL."""
        with (files("dnlg_jobs") / "samples" / sample).open(encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        values = (
            ", ".join("'" + cell.replace("'", "''") + "'" if cell else "NULL" for cell in r) for r in rows
        )
        self.run(
            f"CREATE TABLE {table} ({' TEXT, '.join(header)} TEXT, {more}PRIMARY KEY (id))",
            f"INSERT INTO {table} ({', '.join(header)}) VALUES ({'), ('.join(values)})",
        )


def _on_server(port, name, password=PASSWORD, user="owner"):
    place = f"127.0.0.1:{port}/{name}"
    url = f"postgresql://{user}:{quote(password, safe='')}@{place}"
    return Database("postgresql", url, f"postgresql://{user}@{place}")


@pytest.fixture
def postgres(port, monkeypatch, tmp_path):
    monkeypatch.delenv("PGPASSWORD", raising=False)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    name = f"shop_{uuid.uuid4().hex[:8]}"
    _on_server(port, "postgres").run(f"CREATE DATABASE {name}")
    return _on_server(port, name)


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    path = str(tmp_path / f"shop.{request.param}")
    return Database(request.param, path, path)


@pytest.fixture(autouse=True)
def _no_real_cache(own_home):
    """`check` and `examples` copy a table to the default one."""


@pytest.fixture(scope="session")
def samples():
    return Path(str(files("dnlg_jobs") / "samples"))
