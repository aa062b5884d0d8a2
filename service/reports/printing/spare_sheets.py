"""Sheets for whoever is not on the list, or spoils their own."""

import secrets
from collections.abc import Sequence

from sqlalchemy import select

import problems
from service.attempts.models import Sitting
from service.platform.site import Db
from service.reports.printing.models import SpareSheet
from service.reports.printing.sheets import Sheet, code_of, printed
from service.sets.models import ProblemSet, Question


def spare_sheets_of(db: Db, problem_set: ProblemSet, count: int) -> Sequence[SpareSheet]:
    """Those that are nobody's yet."""
    unused = select(SpareSheet).filter_by(set_id=problem_set.id, sitting_id=None)
    return db.scalars(unused.order_by(SpareSheet.id).limit(count)).all()


def spare_given_to(db: Db, sitting: Sitting) -> SpareSheet | None:
    return db.scalar(select(SpareSheet).filter_by(sitting_id=sitting.id))


def spare_code(spare: SpareSheet) -> str:
    """Odd numbers; students' sheets have the even ones."""
    return code_of(2 * spare.id + 1)


def issue_spare_sheets(db: Db, problem_set: ProblemSet, count: int) -> None:
    """Make sure that there are `count`, each with a whole paper's variants."""
    if not count:
        return
    drawn = {
        each: problems.generate(each.kind, secrets.randbits(128), count, each.options, problem_set.course.notation)
        for each in problem_set.questions
    }
    db.execute(select(ProblemSet.id).filter_by(id=problem_set.id).with_for_update(key_share=True))
    spares = list(spare_sheets_of(db, problem_set, count))
    spares += (SpareSheet(set_id=problem_set.id, variants={}) for _ in range(count - len(spares)))
    for index, spare in enumerate(spares):
        lacking = problem_set.deal(set(map(int, spare.variants)))
        spare.variants = spare.variants | {str(question.id): drawn[question][index].to_json() for question in lacking}
    db.add_all(spares)
    db.commit()


def problems_on(problem_set: ProblemSet, spare: SpareSheet) -> list[tuple[Question, problems.AnyProblem]]:
    """In the sheet's order."""
    asked = {str(question.id): question for question in problem_set.questions}
    held = [key for key in (spare.variants if problem_set.shuffle else asked) if key in asked and key in spare.variants]
    return [(asked[key], problems.load(spare.variants[key])) for key in held]


def spare_sheet(problem_set: ProblemSet, spare: SpareSheet) -> Sheet:
    return Sheet(spare_code(spare), None, [printed(problem_set, *each) for each in problems_on(problem_set, spare)])
