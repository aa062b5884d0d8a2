"""SQLite with PostgreSQL's habits.

Each read sees the latest commit and blocks nobody. The first write, or `SELECT ... FOR UPDATE`, queues on a file lock
and then begins an immediate transaction. The kernel wakes the next writer at once, where `busy_timeout` would poll
and sometimes give up. On Windows one process serves the site, so a lock among its threads is enough.
"""

import os
import sqlite3
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Engine, create_engine
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler

_FOR_UPDATE = " /* FOR UPDATE */"
_READS = ("SELECT", "PRAGMA")


if sys.platform == "win32":
    _locks: dict[str, threading.Lock] = {}

    class _WriteLock:
        def __init__(self, path: str) -> None:
            self._lock, self._held = _locks.setdefault(path, threading.Lock()), False

        def acquire(self) -> None:
            self._held = self._held or self._lock.acquire()

        def release(self) -> None:
            if self._held:
                self._held = False
                self._lock.release()

        close = release

else:
    import fcntl

    class _WriteLock:
        def __init__(self, path: str) -> None:
            self._file = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)

        def acquire(self) -> None:
            fcntl.flock(self._file, fcntl.LOCK_EX)

        def release(self) -> None:
            fcntl.flock(self._file, fcntl.LOCK_UN)

        def close(self) -> None:
            os.close(self._file)


class _Compiler(SQLiteCompiler):
    def for_update_clause(self, select: object, **kw: object) -> str:
        return _FOR_UPDATE


class _Cursor(sqlite3.Cursor):
    connection: "_Connection"

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        if not sql.startswith(_READS) or sql.endswith(_FOR_UPDATE):
            self.connection.begin_writing()
        return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> Self:
        self.connection.begin_writing()
        return super().executemany(sql, parameters)


class _Connection(sqlite3.Connection):
    def __init__(self, database: str, **options: Any) -> None:
        super().__init__(database, isolation_level=None, timeout=30, **options)
        self._write_lock = _WriteLock(f"{database}.lock")
        # Without `fullfsync`, macOS leaves a commit in the disk's cache.
        self.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON")
        self.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")

    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)

    def begin_writing(self) -> None:
        if not self.in_transaction:
            self._write_lock.acquire()
            self.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self.rollback()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._write_lock.release()

    def close(self) -> None:
        super().close()
        self._write_lock.close()


def open_engine(path: Path, options: Mapping[str, Any]) -> Engine:
    # The file holds password hashes and secrets; SQLite gives its journals the same mode.
    path.touch(mode=0o600)
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"factory": _Connection}, **options)
    engine.dialect.statement_compiler = _Compiler
    with engine.connect() as connection, closing(_WriteLock(f"{path}.lock")) as lock:
        # Switching to WAL ignores the busy timeout, so processes that start together take turns.
        lock.acquire()
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    return engine
