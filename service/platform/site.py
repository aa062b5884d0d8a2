"""One installation: its settings, database, clock and secrets."""

import base64
import secrets
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial, wraps
from typing import Any, Literal, TypeVar, get_args

from sqlalchemy import Connection
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import InvalidRequestError
from sqlalchemy.orm import Mapped, Session, mapped_column
from sqlalchemy.orm.exc import StaleDataError

from service.platform.db import Base, open_engine
from service.platform.features import load_features
from service.platform.migrate import migrate
from service.platform.settings import Settings

Clock = Callable[[], datetime]
SecretName = Literal["sessions", "webhook", "metrics"]
Found = TypeVar("Found")
SYSTEM_CLOCK: Clock = partial(datetime.now, UTC)


def new_secret() -> str:
    """256 random bits, in the form that Standard Webhooks libraries read."""
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class SiteSecret(Base):
    """Generated on first start. In the database, since that is all that several machines share."""

    __tablename__ = "site_secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str] = mapped_column(info={"secret": True})


class Db(Session):
    """The session that actions take."""

    def __init__(self, site: "Site", within: Connection | None = None) -> None:
        """`within` a connection's transaction, a commit lasts only if that transaction does."""
        super().__init__(within or site.engine, expire_on_commit=False, join_transaction_mode="create_savepoint")
        self.site = site
        self.now = site.clock()
        """When the request or the job began, so that waiting for a lock never makes work late."""
        self.upsert = site.upsert

    def refresh(self, *row: Any, **options: Any) -> None:
        """SQLAlchemy has no error of its own for a row that was deleted while we waited to lock it."""
        try:
            super().refresh(*row, **options)
        except InvalidRequestError as error:
            raise StaleDataError from error


def once_per_session(look_up: Callable[[Db, int], Found]) -> Callable[[Db, int], Found]:
    """Keep what is looked up by an id until the request or job ends, so that a loop costs one query."""

    @wraps(look_up)
    def remembered(db: Db, row_id: int) -> Found:
        known: dict[int, Found] = db.info.setdefault(look_up, {})
        if row_id not in known:
            known[row_id] = look_up(db, row_id)
        return known[row_id]

    return remembered


class Site:
    def __init__(self, settings: Settings, clock: Clock = SYSTEM_CLOCK) -> None:
        """Open the database and bring its schema up to date."""
        load_features()
        self.settings = settings
        self.clock = clock
        self.engine = open_engine(settings)
        self.has_one_lock = self.engine.name == "sqlite"
        """Then every writer waits for the one at work, so slow work is worth a query more to do it before the lock."""
        # Python 3.13 warns of a SQLite connection that is left to the collector.
        weakref.finalize(self, self.engine.dispose).atexit = False
        self._secrets: dict[SecretName, str] = {}
        migrate(self.engine)
        with self.transaction() as db:
            for name in get_args(SecretName):
                db.execute(db.upsert(SiteSecret).values(name=name, value=new_secret()).on_conflict_do_nothing())
                self._secrets[name] = db.get_one(SiteSecret, name).value
        # A server may fork next, as `gunicorn --preload` does, and no connection may cross a fork.
        self.engine.dispose()

    def secret(self, name: SecretName) -> str:
        return self._secrets[name]

    def upsert(self, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
        """An insert that has this database's `on_conflict_do_*`."""
        return (sqlite.insert if self.engine.name == "sqlite" else postgresql.insert)(table)

    @contextmanager
    def transaction(self) -> Iterator[Db]:
        with Db(self) as db:
            yield db
            db.commit()
