"""What the commands that use a database share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from problems import located

if TYPE_CHECKING:
    from service.platform.settings import Settings
    from service.platform.site import Site

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="GATEWORK_DATA",
    default="gatework-data",
    show_default=True,
    help="The folder of the SQLite database. GATEWORK_DATABASE_URL selects PostgreSQL instead.",
)
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


# The service is imported inside these, so that `gatework --help` does not wait for it.


def read_settings(data: Path) -> "Settings":
    from service.platform.settings import Settings

    with located("settings"):
        return Settings(data=data)


@contextmanager
def database_errors() -> Iterator[None]:
    from sqlalchemy.exc import DatabaseError

    try:
        yield
    except (DatabaseError, OSError) as error:
        raise click.ClickException(f"Cannot use the database: {getattr(error, 'orig', error)}") from None


def open_site(data: Path) -> "Site":
    from service.platform.operations.logs import start_logging
    from service.platform.site import Site

    settings = read_settings(data)
    start_logging(settings)
    with database_errors():
        return Site(settings)


def has_no_site(data: Path) -> bool:
    from service.platform.db import sqlite_file

    settings = read_settings(data)
    return settings.database_url is None and not sqlite_file(settings).exists()


def open_expected_site(data: Path) -> "Site":
    """Says so where it makes one: after a mistyped --data, its links and secrets would be of no use."""
    if has_no_site(data):
        click.echo(f"There was no site in {data}, so this is a new one. If you have one, check --data.", err=True)
    return open_site(data)
