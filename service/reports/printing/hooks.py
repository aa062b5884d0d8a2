from collections.abc import Callable

from sqlalchemy import select

from problems import AnyProblem
from service.attempts import signals
from service.platform.db import Json
from service.platform.site import Db
from service.reports.printing.models import SpareSheet
from service.sets.models import Question


@signals.corrected.connect
def _correct_spare_sheets(db: Db, question: Question, correct: Callable[[Json], AnyProblem | None]) -> None:
    key = str(question.id)
    for spare in db.scalars(select(SpareSheet).filter_by(set_id=question.set_id)):
        for column in ("variants", "set_aside"):
            stored = getattr(spare, column) or {}
            if key in stored and (corrected := correct(stored[key])):
                setattr(spare, column, stored | {key: corrected.to_json()})
