"""Everything that a database holds at one moment, to compare with and to go back to."""

import re
from functools import cache

from service.platform.db import Base

TABLES = Base.metadata.tables
_WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')


def written_by(statement):
    """The names of the tables that an SQL statement may write to."""
    if statement.startswith(("SELECT", "BEGIN")):
        return ()
    found = _WRITE.match(statement)
    return [found[1]] if found else TABLES


@cache
def _with_dependants(names):
    """In order of creation. A delete cascades to them."""
    found = []
    for table in Base.metadata.sorted_tables if names else ():
        if table.name in names or any(key.column.table in found for key in table.foreign_keys):
            found.append(table)
    return found


def _raw_rows(connection, table):
    """Straight from the driver, as the sweeps read tables many thousands of times."""
    return connection.connection.driver_connection.execute(f'SELECT * FROM "{table.name}"').fetchall()


def _in_order(rows):
    return sorted(map(repr, rows))


class Records:
    def __init__(self, engine):
        self._engine = engine
        with engine.connect() as connection:
            self._raw = {table: _raw_rows(connection, table) for table in TABLES.values()}
            if engine.name == "postgresql":
                filled = (table for table, raw in self._raw.items() if raw)
                self._rows = {table: connection.execute(table.select()).mappings().all() for table in filled}

    def __str__(self):
        return str([_in_order(rows) for rows in self._raw.values()])

    def _differs(self, connection, table):
        rows = _raw_rows(connection, table)
        return rows != self._raw[table] and _in_order(rows) != _in_order(self._raw[table])

    def restore(self, written):
        """Returns the names of the tables that had changed."""
        with self._engine.connect() as connection:
            changed = [table for table in _with_dependants(frozenset(written)) if self._differs(connection, table)]
            if changed:
                (self._refill_sqlite if self._engine.name == "sqlite" else self._refill_postgresql)(connection, changed)
        return [table.name for table in changed]

    def _refill_sqlite(self, connection, changed):
        """With foreign keys off, no delete cascades to a table that has not changed."""
        driver = connection.connection.driver_connection
        driver.execute("PRAGMA foreign_keys=OFF")
        try:
            cursor = driver.cursor()
            for table in changed:
                cursor.execute(f'DELETE FROM "{table.name}"')
                places = ",".join("?" * len(table.columns))
                cursor.executemany(f'INSERT INTO "{table.name}" VALUES ({places})', self._raw[table])
            driver.commit()
        finally:
            driver.rollback()
            driver.execute("PRAGMA foreign_keys=ON")

    def _refill_postgresql(self, connection, changed):
        stale = _with_dependants(frozenset(table.name for table in changed))
        for table in reversed(stale):
            connection.execute(table.delete())
        for table in stale:
            if table in self._rows:
                connection.execute(table.insert(), self._rows[table])
        connection.commit()
