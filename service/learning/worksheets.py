"""An instructor's worksheets in practice, which shows their solutions."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import contains_eager

import problems
from service.attempts.release import closed_for_everyone
from service.learning.curriculum import all_stops
from service.learning.models import OfferedWorksheet
from service.learning.practice import Recipe, sample_of
from service.learning.schemas import WorksheetOfferIn, WorksheetOfferOut
from service.people.courses.access import or_not_found, require, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet, Question

_Row = tuple[Question, OfferedWorksheet | None]


def _identity(question: Question) -> frozenset[str]:
    """The same in every set that asks these equations. Empty for an instructor's other questions."""
    kind = problems.kind(question.kind)
    return kind.possible_questions(kind.options_model.model_validate(question.options))


def _worksheets(db: Db, course_id: int) -> list[_Row]:
    own_kinds = [kind.kind for kind in problems.all_kinds() if kind.topic == "own"]
    rows = db.execute(
        select(Question, OfferedWorksheet)
        .join(Question.problem_set)
        .outerjoin(OfferedWorksheet)
        .where(ProblemSet.course_id == course_id, ~Question.removed, Question.kind.in_(own_kinds))
        .options(contains_eager(Question.problem_set))
        .order_by(ProblemSet.id, Question.position)
    )
    return [(question, offer) for question, offer in rows if _identity(question)]


def _is_draft(problem_set: ProblemSet) -> bool:
    return not (problem_set.published or problem_set.is_exam)


def _needs_a_marker(question: Question) -> bool:
    sample = sample_of(Recipe(question.kind, question.options), question.problem_set.course)
    return any(part.entry == "file" for part in sample.parts.values())


def _keeps_secret(db: Db, question: Question, offer: OfferedWorksheet | None) -> bool:
    rules = question.problem_set
    if offer and offer.despite_draft and _is_draft(rules):
        return False
    shown = rules.published and "never" not in (rules.show_marks, rules.show_solutions)
    return not (shown and closed_for_everyone(db, rules))


def _holders(db: Db, rows: Sequence[_Row]) -> dict[Question, list[ProblemSet]]:
    """For each worksheet, the sets that it waits for."""
    secret = [question for question, offer in rows if _keeps_secret(db, question, offer)]
    asking: dict[frozenset[str], list[ProblemSet]] = defaultdict(list)
    for question in secret:
        asking[_identity(question)].append(question.problem_set)
    offered = {_identity(question) for question, offer in rows if offer and not question.problem_set.is_exam}
    # All wait for such an exam, or the one that went missing would tell students what it asks.
    exams = [
        exam
        for question in secret
        if (exam := question.problem_set).is_exam and (exam.published or _identity(question) in offered)
        if not (exam.published and closed_for_everyone(db, exam))
    ]
    return {question: list(dict.fromkeys([*asking[_identity(question)], *exams])) for question, _offer in rows}


def served_worksheets(db: Db, course_id: int) -> dict[Question, Recipe]:
    """Those that students may practise now."""
    offers = select(OfferedWorksheet.stop).join(Question).join(ProblemSet).where(ProblemSet.course_id == course_id)
    rows = _worksheets(db, course_id) if db.scalar(offers.limit(1)) else []
    holders = _holders(db, rows)
    return {
        question: Recipe(question.kind, question.options, question.id, offer.stop)
        for question, offer in rows
        if offer and not holders[question] and not _needs_a_marker(question)
    }


def describe_offers(db: Db, actor: Member) -> list[WorksheetOfferOut]:
    require(actor, "instructor")
    rows = _worksheets(db, actor.course_id)
    holders = _holders(db, rows)
    return [
        WorksheetOfferOut(
            question=question.id,
            title=question.numbered_heading,
            set_title=question.problem_set.title,
            in_draft=_is_draft(question.problem_set),
            stop=offer and offer.stop,
            despite_draft=bool(offer and offer.despite_draft),
            held_by=[each.title for each in holders[question]],
        )
        for question, offer in rows
    ]


def _find(db: Db, actor: Member, question_id: int) -> _Row:
    require(actor, "instructor")
    return or_not_found(next((row for row in _worksheets(db, actor.course_id) if row[0].id == question_id), None))


def stored_offer(db: Db, actor: Member, question_id: int) -> WorksheetOfferIn:
    _question, offer = _find(db, actor, question_id)
    return WorksheetOfferIn(stop=offer.stop if offer else None, despite_draft=bool(offer and offer.despite_draft))


def offer_worksheet(db: Db, actor: Member, question_id: int, wish: WorksheetOfferIn) -> None:
    question, _offer = _find(db, actor, question_id)
    require_unlocked(actor.course)
    if wish.stop is None:
        db.execute(delete(OfferedWorksheet).filter_by(question_id=question_id))
        return
    if wish.stop not in all_stops():
        raise InvalidError(_("The path has no such stop."), "stop")
    if _needs_a_marker(question):
        raise InvalidError(_("This worksheet asks for uploaded work, which nobody marks in practice."), "stop")
    offer = {"stop": wish.stop, "despite_draft": wish.despite_draft and _is_draft(question.problem_set)}
    row = db.upsert(OfferedWorksheet).values(question_id=question_id, **offer)
    db.execute(row.on_conflict_do_update(index_elements=[OfferedWorksheet.question_id], set_=offer))


def copy_offers(db: Db, course_id: int, copy_id: int) -> None:
    """A copy's sets are drafts again, and what was homework waits for its solutions once more."""

    def place(question: Question) -> tuple[str, int, frozenset[str]]:
        return question.problem_set.title, question.position, _identity(question)

    copies = {place(question): question for question, _offer in _worksheets(db, copy_id)}
    for question, offer in _worksheets(db, course_id):
        if offer and (copy := copies.pop(place(question), None)):
            despite_draft = offer.despite_draft and _is_draft(question.problem_set)
            db.add(OfferedWorksheet(question_id=copy.id, stop=offer.stop, despite_draft=despite_draft))
