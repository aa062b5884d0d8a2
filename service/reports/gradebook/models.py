"""Both tables only grow. The newest row is in force, and the older ones are the log."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from service.platform.db import NEVER_REUSE_IDS, Base, Id, Json


class Scheme(Base):
    """How a course's sets make its grade."""

    __tablename__ = "grade_schemes"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    rules: Mapped[Json]
    """A `SchemeIn`."""
    author_id: Mapped[int | None] = mapped_column(ForeignKey("members.id", ondelete="SET NULL"), index=True)
    made_at: Mapped[datetime]


class Excuse(Base):
    """A set stops counting for one student, or counts again."""

    __tablename__ = "excuses"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    set_id: Mapped[int] = mapped_column("assignment_id", ForeignKey("assignments.id", ondelete="CASCADE"), index=True)
    member_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), index=True)
    excused: Mapped[bool]
    reason: Mapped[str]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("members.id", ondelete="SET NULL"), index=True)
    made_at: Mapped[datetime]
