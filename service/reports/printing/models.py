from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from service.platform.db import NEVER_REUSE_IDS, Base, Id, Json


class SpareSheet(Base):
    """A sheet with no name on it. It is stored whole, so that its key can be printed whatever changes afterwards."""

    __tablename__ = "spare_sheets"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    set_id: Mapped[int] = mapped_column("assignment_id", ForeignKey("assignments.id", ondelete="CASCADE"), index=True)
    variants: Mapped[Json]
    """Each problem's JSON, by question id, in the order in which they were dealt."""
    sitting_id: Mapped[int | None] = mapped_column(ForeignKey("sittings.id", ondelete="SET NULL"), unique=True)
    """Of the student who wrote on it, whose variants are now copies of these."""
    set_aside: Mapped[Json | None]
    """That student's own variants, in case the sheet was given to them by mistake."""
