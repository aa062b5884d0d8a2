"""A backup is a SQLite file, whichever database it came from, so restoring one is also how a site moves."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import JSON, Connection, Engine, Integer, MetaData, Table, func, select, sql, text

from service.platform.db import open_engine, sqlite_file
from service.platform.errors import ConflictError, InvalidError
from service.platform.migrate import migrate, revision_of
from service.platform.settings import Settings

ReportProgress = Callable[[Sequence[Table]], Iterable[Table]]

_ROWS_AT_A_TIME = 2000
_FILES_AT_A_TIME = 20
_MADE_AT_START = ("site_secrets", "links")
"""What a site holds when it has been started and nobody has used it."""


def _tables(connection: Connection) -> dict[str, Table]:
    """As they are in the database and not in the models, so that an older schema can be backed up before an upgrade."""
    metadata = MetaData()
    metadata.reflect(connection)
    for table in metadata.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
    return {table.name: table for table in metadata.sorted_tables if table.name != "alembic_version"}


_SQLITE_COUNTERS = sql.table("sqlite_sequence", sql.column("name"), sql.column("seq", Integer))


def _last_id(connection: Connection, name: str) -> int | None:
    """The highest ever given, whose row may be gone."""
    if connection.engine.name == "sqlite":
        query = select(_SQLITE_COUNTERS.c.seq).filter_by(name=name)
    else:
        sequence = connection.scalar(select(func.pg_get_serial_sequence(name, "id")))
        query = select(sql.column("last_value")).select_from(text(sequence)).where(text("is_called"))
    last: int | None = connection.scalar(query)
    return last


def _count_on(source: Connection, target: Connection, copy: Table) -> None:
    """Ids leave the service, so the copy must not give out one that the original has used."""
    last = _last_id(source, copy.name) or target.scalar(select(func.max(copy.c.id)))
    if target.engine.name == "postgresql":
        target.execute(select(func.setval(func.pg_get_serial_sequence(copy.name, "id"), last)))
    elif last:
        target.execute(_SQLITE_COUNTERS.delete().filter_by(name=copy.name))
        target.execute(_SQLITE_COUNTERS.insert().values(name=copy.name, seq=last))


def _copy(source: Connection, target: Connection, progress: ReportProgress) -> None:
    targets = _tables(target)
    for table in progress(list(_tables(source).values())):
        copy = targets[table.name]
        at_a_time = _FILES_AT_A_TIME if "base64" in table.c else _ROWS_AT_A_TIME
        rows = source.execute(select(table), execution_options={"yield_per": at_a_time})
        for some in rows.mappings().partitions():
            target.execute(copy.insert(), [dict(row) for row in some])
        if "id" in copy.c and isinstance(copy.c.id.type, Integer):
            _count_on(source, target, copy)


@contextmanager
def _opened(settings: Settings) -> Iterator[Engine]:
    engine = open_engine(settings)
    try:
        yield engine
    finally:
        engine.dispose()


def _revision(connection: Connection, name: object) -> str:
    revision = revision_of(connection)
    if revision is None:
        raise InvalidError(f"{name} holds no Gatework site.")
    return revision


def copy_as_it_is(source: Connection, blank: Engine, progress: ReportProgress) -> None:
    """At the source's own schema version."""
    migrate(blank, _revision(source, "The database"))
    with blank.begin() as target:
        _copy(source, target, progress)


def _snapshot(source: Path, target: Path) -> None:
    """SQLite's own copy of a live database: one moment, and no writer is held up."""
    if not source.is_file():
        raise InvalidError(f"There is no database at {source}.")
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
        try:
            live.backup(copy)
            (verdict,) = copy.execute("PRAGMA quick_check").fetchone()
        except sqlite3.DatabaseError as error:
            verdict = str(error)
    if verdict != "ok":
        raise InvalidError(f"{source} cannot be copied: {verdict}")


def back_up(settings: Settings, file: Path, progress: ReportProgress) -> None:
    if file.exists():
        raise ConflictError(f"{file} exists. Choose another name: a backup replaces nothing.")
    # Beside its final place, so that it appears whole or not at all.
    with TemporaryDirectory(dir=file.parent) as folder:
        scratch = Settings(data=Path(folder), database_url=None)
        if settings.database_url is None:
            _snapshot(sqlite_file(settings), sqlite_file(scratch))
        else:
            with _opened(settings) as live, live.connect() as source, _opened(scratch) as copy:
                source.execution_options(isolation_level="REPEATABLE READ")
                copy_as_it_is(source, copy, progress)
        sqlite_file(scratch).rename(file)


def restore(settings: Settings, file: Path, progress: ReportProgress) -> None:
    """Fill a database that nobody has used, in one transaction. An older backup is migrated on the way."""
    with TemporaryDirectory() as folder:
        scratch = Settings(data=Path(folder), database_url=None)
        _snapshot(file, sqlite_file(scratch))
        with _opened(scratch) as backup, backup.connect() as source, _opened(settings) as live:
            _revision(source, file)
            migrate(backup)
            migrate(live)
            with live.begin() as target:
                for name, table in _tables(target).items():
                    if name in _MADE_AT_START:
                        target.execute(table.delete())
                    elif target.execute(select(table).limit(1)).first():
                        raise ConflictError(
                            "The database is in use, and a restore replaces nothing. Move gatework.sqlite3* out of "
                            "the data folder, or point GATEWORK_DATABASE_URL at a new database."
                        )
                _copy(source, target, progress)
