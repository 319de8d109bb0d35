"""The databases that a configuration names: as inputs, and as the place that texts go to."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.storage import Place
from dnlg_pipelines.databases.addresses import Address, address_of

if TYPE_CHECKING:
    from dnlg_jobs.config import Config
    from dnlg_pipelines.inputs.ignoring import Uses

_WITH_TEXTS = ("data", "dev", "references", "training")
_INPUTS = (*_WITH_TEXTS, "input")


def named_tables(config: "Config") -> dict[str, tuple[str, ...]]:
    """The inputs, with an alias for each table or query. Its rows are copied when it is first read."""

    @cache
    def alias(address: Address, only_people: bool) -> str:
        return storage.alias(str(address), partial(_copy, config, address, only_people))

    def named(name: str, key: str) -> str:
        if isinstance(name, storage.Alias) or not (address := address_of(name)):
            return name
        return alias(address.with_default(config.table, config.query), key in _WITH_TEXTS)

    return {key: tuple(named(name, key) for name in getattr(config, key)) for key in _INPUTS}


def check_tables(config: "Config") -> None:
    if config.table and config.query:
        raise UsageError("--table and --query each say what to read. Give one of them.")
    names = [name for key in _INPUTS for name in getattr(config, key)]
    is_for_input = config.query or (config.table and not config.export)
    if not is_for_input or not names or any(isinstance(name, storage.Alias) for name in names):
        return
    if missing := [name for name in names if address_of(name, may_be_new=True)]:
        raise UsageError(f"{missing[0]} does not exist, or is empty. Check the path.")
    raise UsageError(
        f"--{'table' if config.table else 'query'} is for a database, and no input is one. Name a SQLite or "
        "DuckDB file on this machine, or a postgresql:// URL."
    )


def _copy(config: "Config", address: Address, only_people: bool) -> Place:
    from dnlg_jobs.batch import make_cache
    from dnlg_pipelines.databases.reading import read_rows
    from dnlg_pipelines.inputs.snapshots import snapshot

    with read_rows(address, _uses(config, only_people), only_people) as rows:
        return snapshot(rows, make_cache(config))


def _uses(config: "Config", with_texts: bool) -> "Uses":
    from dnlg.formats.records.columns import find_column
    from dnlg_jobs.inputs import read_options
    from dnlg_pipelines.inputs.ignoring import uses_of
    from dnlg_pipelines.results.publishing import read_manifest

    model = read_manifest(config.model).get("columns", {}) if config.model else {}
    if config.data:  # the model is to be replaced, though likely by one with the same text column
        is_alike = not with_texts and not find_column(config.ignore, model.get("text") or "")
        model = {"text": model.get("text")} if is_alike else {}
    scored = read_manifest(config.out) if config.out and not config.data and not config.input else {}
    return uses_of(replace(read_options(config), texts=with_texts), model, scored)


def check_export(config: "Config") -> None:
    if config.export_column and not config.export:
        raise UsageError("`export_column` is for a database. Set `export` too.")
    if config.export:
        from dnlg_pipelines.databases.writing import check_target

        if not config.input:
            raise UsageError("`export` needs texts to write. Set `input`.")
        check_target(_target(config.export, config.table))


def _target(name: str, table: str | None) -> Address:
    if not (address := address_of(name, may_be_new=True)):
        raise UsageError(f"{name} is no database. Name a SQLite or DuckDB file, or a postgresql:// URL.")
    return address.with_default(table)


def export(
    out: Place,
    database: str,
    table: str | None,
    column: str | None,
    id_column: str | None = None,
    force: bool = False,
) -> str:
    """Write an output's texts to a table, and say what became of them."""
    from dnlg_pipelines.databases.writing import write_back
    from dnlg_pipelines.results.published import open_published

    output = open_published(out)
    done = write_back(output, _target(database, table), column, id_column, force)
    counts = {
        "There already": done.same,
        "Left alone, since they have someone else's text": done.theirs,
        "Left out, since no row has their id": done.unmatched,
        f"Rejected, and so left alone (see {out / 'rejected'})": output.manifest["counts"]["rejected"],
    }
    said = [f"Texts written to {done.column!r} in {done.table}: {done.written:,}."]
    said += [f"The {done.made} is new."] if done.made else []
    return " ".join([*said, *(f"{what}: {count:,}." for what, count in counts.items() if count)])
