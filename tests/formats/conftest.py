import pytest

from dnlg.formats import ReadOptions, format_record, plan_pieces, read_piece


@pytest.fixture
def read(tmp_path):
    """Save content under a name, and read all its rows."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            row for piece in plan_pieces([str(path)], ReadOptions(**options)) for row in read_piece(piece)
        ]

    return read


@pytest.fixture
def seen(read):
    """Each row as an MR, or as the code it was rejected with."""

    def seen(name, content, **options):
        rows = read(name, content, **options)
        assert [row.row for row in rows] == list(range(len(rows)))
        return [getattr(row, "code", None) or format_record(row.record) for row in rows]

    return seen


@pytest.fixture
def plan(tmp_path):
    """Save content under a name, and return its one piece."""

    def plan(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (piece,) = plan_pieces([str(path)], ReadOptions(**options))
        return piece

    return plan


@pytest.fixture
def late_damage(monkeypatch):
    """As if the stray bytes lay beyond the sample that shows a file to be UTF-8."""
    monkeypatch.setattr("dnlg.formats.reading.detect_encoding", lambda source: "utf-8")
