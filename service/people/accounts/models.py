from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.platform.db import NEVER_REUSE_IDS, Base, Id, Word

Rank = Literal["user", "instructor", "administrator"]
"""Across the site: an instructor may create courses, an administrator may also manage accounts and platforms."""
TokenUse = Literal["browser", "api", "problem", "reset"]
"""Of a token. A `reset` was mailed on request. One for a `problem` has the id of that variant as its label."""
Delivery = Literal["waiting", "sent", "failed"]


class User(Base):
    __tablename__ = "users"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    name: Mapped[str]
    email: Mapped[str | None] = mapped_column(unique=True)
    """The name to sign in with. It is never verified, so it proves nothing about who this is."""
    password_hash: Mapped[str | None] = mapped_column(info={"secret": True})
    """None, like the email, for someone whom only an LMS or the campus signs in."""
    takes_mail: Mapped[bool] = mapped_column(default=False, server_default=false())
    """The holder typed the email knowing that password resets go to it."""
    campus_identity: Mapped[str | None] = mapped_column(unique=True, index=True)
    """The provider's issuer, a space, and its subject. Unlike an address, that is never given to someone else."""
    campus_email: Mapped[str | None]
    """As of the last sign-in there. It is shown to people, and finds no account."""
    rank: Mapped[Rank] = mapped_column(Word, default="user")
    disabled: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Shut out of the whole site, with all work kept."""
    created_at: Mapped[datetime]

    @property
    def address(self) -> str | None:
        return self.email or self.campus_email

    @property
    def by_campus(self) -> bool:
        return self.campus_identity is not None

    @property
    def from_lms(self) -> bool:
        return self.password_hash is None and not self.by_campus


class Token(Base):
    """A signed-in browser or an API token. Deleting the row revokes it on every machine."""

    __tablename__ = "tokens"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    digest: Mapped[str] = mapped_column(unique=True, info={"secret": True})
    use: Mapped[TokenUse] = mapped_column(Word)
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None] = mapped_column(index=True)

    user: Mapped[User] = relationship()


class Link(Base):
    """A one-time link: it confers `rank`, resets a user's password, or hands over a membership of a course."""

    __tablename__ = "links"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True, info={"secret": True})
    rank: Mapped[Rank | None] = mapped_column(Word)
    invitee: Mapped[str | None] = mapped_column(unique=True)
    """Whom a rank is offered to, in the administrator's own words."""
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), unique=True)
    member_id: Mapped[int | None] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), unique=True)
    issuer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    """Who made it, and so may have kept a copy. None for the operator."""
    expires_at: Mapped[datetime]
    mailed_to: Mapped[str | None]
    delivery: Mapped[Delivery | None] = mapped_column(Word)
    """Both are None for a link that was handed to its maker."""


class RateCount(Base):
    """A rate limit's count, which every machine shares."""

    __tablename__ = "rate_counts"

    key: Mapped[str] = mapped_column(primary_key=True)
    used: Mapped[int]
    resets_at: Mapped[datetime] = mapped_column(index=True)
