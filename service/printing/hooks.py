from collections.abc import Callable

from sqlalchemy import select

from problems import AnyProblem
from service.assignments.models import Question
from service.attempts import signals
from service.db import Json
from service.printing.models import Spare
from service.site import Db


@signals.corrected.connect
def _correct_spares(db: Db, question: Question, correct: Callable[[Json], AnyProblem | None]) -> None:
    place = str(question.id)
    for spare in db.scalars(select(Spare).filter_by(assignment_id=question.assignment_id)):
        if place in spare.variants and (corrected := correct(spare.variants[place])):
            spare.variants = spare.variants | {place: corrected.to_json()}
