"""Everything here hangs from one `Platform`, and is only ever looked up through it."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.people.accounts.models import User
from service.people.courses.models import Course, Member, Role
from service.platform.db import NEVER_REUSE_IDS, Base, Id, Json, Word
from service.sets.models import ProblemSet

GradeState = Literal["waiting", "withheld", "sent", "refused"]
"""To be sent, or sent again; not yet shown to the student; in the LMS; turned down for a cause that needs a person."""


def _owner(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


class ToolKey(Base):
    """One of the site's RSA keys; see `keys.py`."""

    __tablename__ = "lti_tool_keys"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    private_pem: Mapped[str] = mapped_column(info={"secret": True})
    created_at: Mapped[datetime]


class Platform(Base):
    """A registration with an LMS. All hosted Canvas sites share an issuer, so the client id is part of its name."""

    __tablename__ = "lti_platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id", name="one_registration_for_each_client"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    name: Mapped[str]
    issuer: Mapped[str]
    client_id: Mapped[str]
    deployments: Mapped[list[str]]
    """None listed means any that the platform signs for this client id."""
    origins: Mapped[list[str]]
    """Where people open the LMS: the only pages that may frame ours."""
    authorization_url: Mapped[str]
    token_url: Mapped[str]
    token_audience: Mapped[str | None]
    keys_url: Mapped[str]
    enabled: Mapped[bool]
    keys: Mapped[Json | None]
    keys_fetched_at: Mapped[datetime | None]

    @property
    def lane(self) -> str:
        return f"lti:{self.id}"


class Invitation(Base):
    """A one-time link for dynamic registration."""

    __tablename__ = "lti_invitations"

    digest: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    origins: Mapped[list[str]]
    issuer_id: Mapped[int | None] = mapped_column(_owner("users.id"), index=True)
    expires_at: Mapped[datetime]


class AccessToken(Base):
    __tablename__ = "lti_access_tokens"

    platform_id: Mapped[int] = mapped_column(_owner("lti_platforms.id"), primary_key=True)
    scope: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str] = mapped_column(info={"secret": True})
    expires_at: Mapped[datetime]


class Login(Base):
    """A launch that the platform has been asked to sign. The launch deletes it, so state and nonce work once."""

    __tablename__ = "lti_logins"

    state_digest: Mapped[str] = mapped_column(primary_key=True)
    platform_id: Mapped[int] = mapped_column(_owner("lti_platforms.id"), index=True)
    nonce: Mapped[str]
    proof_digest: Mapped[str]
    """Of a secret that only the browser that began the login holds."""
    storage_frame: Mapped[str | None]
    """The platform's frame that keeps the proof, where a cookie cannot."""
    expires_at: Mapped[datetime]

    platform: Mapped[Platform] = relationship()


class Ticket(Base):
    """A verified launch that waits for its person to answer a page. It travels in forms, never in a URL."""

    __tablename__ = "lti_tickets"

    digest: Mapped[str] = mapped_column(primary_key=True)
    platform_id: Mapped[int] = mapped_column(_owner("lti_platforms.id"), index=True)
    launch: Mapped[Json]
    proof_digest: Mapped[str | None]
    """Set until the browser has shown that it began the login."""
    has_cookies: Mapped[bool]
    expires_at: Mapped[datetime]

    platform: Mapped[Platform] = relationship()


class Identity(Base):
    __tablename__ = "lti_identities"
    __table_args__ = (UniqueConstraint("platform_id", "subject", name="one_account_for_each_subject"),)

    user_id: Mapped[int] = mapped_column(_owner("users.id"), primary_key=True)
    platform_id: Mapped[int] = mapped_column(_owner("lti_platforms.id"))
    subject: Mapped[str]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Context(Base):
    """A course in an LMS, and the course here that it is connected to."""

    __tablename__ = "lti_contexts"
    __table_args__ = (
        UniqueConstraint("platform_id", "deployment_id", "lms_id", name="one_course_for_each_context"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    platform_id: Mapped[int] = mapped_column(_owner("lti_platforms.id"))
    deployment_id: Mapped[str]
    lms_id: Mapped[str]
    course_id: Mapped[int] = mapped_column(_owner("courses.id"), unique=True)
    title: Mapped[str | None]
    product: Mapped[str | None]
    """The kind of LMS, such as moodle or canvas."""
    roster_url: Mapped[str | None]
    columns_url: Mapped[str | None]
    scopes: Mapped[list[str]] = mapped_column(default=list)
    launched_at: Mapped[datetime]
    sync_due_at: Mapped[datetime | None] = mapped_column(index=True)
    roster_synced_at: Mapped[datetime | None]
    roster_error: Mapped[str | None]
    columns_error: Mapped[str | None]

    platform: Mapped[Platform] = relationship(lazy="joined", innerjoin=True)
    course: Mapped[Course] = relationship()


class CourseCode(Base):
    """An instructor's consent that a course in an LMS be connected to theirs, or start as a copy of it."""

    __tablename__ = "lti_course_codes"

    course_id: Mapped[int] = mapped_column(_owner("courses.id"), primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True, info={"secret": True})
    issuer_id: Mapped[int | None] = mapped_column(_owner("members.id"), index=True)
    expires_at: Mapped[datetime]


class Enrolment(Base):
    """What the LMS last said of a member. Only a change is applied, so that an instructor's own edits last."""

    __tablename__ = "lti_enrolments"

    member_id: Mapped[int] = mapped_column(_owner("members.id"), primary_key=True)
    context_id: Mapped[int] = mapped_column(_owner("lti_contexts.id"), index=True)
    role: Mapped[Role | None] = mapped_column(Word)
    """None once they have left the course in the LMS."""
    launched_at: Mapped[datetime | None]
    listed_at: Mapped[datetime | None]

    member: Mapped[Member] = relationship()


class SetKey(Base):
    """How a link names a set. A copied course's links keep their keys, which there name the copies of the sets."""

    __tablename__ = "lti_set_keys"

    context_id: Mapped[int] = mapped_column(_owner("lti_contexts.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    set_id: Mapped[int] = mapped_column("assignment_id", _owner("assignments.id"), index=True)
    points: Mapped[float]
    """The set's total when the LMS was given the link."""

    problem_set: Mapped[ProblemSet] = relationship()


class LineItem(Base):
    """A column of the LMS's gradebook."""

    __tablename__ = "lti_line_items"
    __table_args__ = (UniqueConstraint("context_id", "url", name="one_set_for_each_column"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    context_id: Mapped[int] = mapped_column(_owner("lti_contexts.id"))
    set_id: Mapped[int] = mapped_column("assignment_id", _owner("assignments.id"), index=True)
    url: Mapped[str]
    points: Mapped[float]
    """The set's total, as last passed on."""
    maximum: Mapped[float | None]
    """The column's own, as last listed."""
    listed_at: Mapped[datetime | None]

    context: Mapped[Context] = relationship()
    problem_set: Mapped[ProblemSet] = relationship()


class Grade(Base):
    """Where one student's score stands in one column. It holds no score: each try reads the newest."""

    __tablename__ = "lti_grades"
    __table_args__ = (Index(None, "state", "due_at"),)

    line_item_id: Mapped[int] = mapped_column(_owner("lti_line_items.id"), primary_key=True)
    sitting_id: Mapped[int] = mapped_column(_owner("sittings.id"), primary_key=True, index=True)
    state: Mapped[GradeState] = mapped_column(Word)
    due_at: Mapped[datetime]
    revision: Mapped[int] = mapped_column(default=0)
    """Rises with every change and every try, so that a try that was overtaken records nothing."""
    tries: Mapped[int] = mapped_column(default=0)
    stamped_at: Mapped[datetime | None]
    """The timestamp of the last message, whether or not it arrived."""
    submitted_at: Mapped[datetime | None]
    """The time of submission that the LMS has last acknowledged."""
    error: Mapped[str | None]
