"""From marks to a set's score, and the record of every change."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, bindparam, insert, select

from problems import Result
from service.attempts import signals
from service.attempts.models import AuditEntry, Cause, Override, Sitting, Submission, Variant
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.site import Db
from service.sets.models import Extension, ProblemSet, Question
from service.sets.terms import due_for, due_time, late_factor


class Tally(NamedTuple):
    """One submission with all that bears on its worth; or, with no `submission_id`, a problem not yet answered."""

    sitting_id: int
    variant_id: int
    question_id: int
    points: float
    void: bool
    override: float | None
    at_least: bool | None
    extended_to: datetime | None
    submission_id: int | None
    submitted_at: datetime
    score: float
    """After hints."""
    floor: float
    provisional: bool
    source: str


class Standing(NamedTuple):
    """Where a student stands on one problem."""

    question_id: int
    points: float
    score: float | None
    """From 0 to 1, after any late penalty; none if unanswered."""
    provisional: bool
    submission_id: int | None
    """The submission that counts."""
    set_by: Literal["void", "override"] | None = None


class Move(NamedTuple):
    """Of one problem's mark; or, with no `variant_id`, of the set's score."""

    sitting_id: int
    variant_id: int | None
    before: float | None
    after: float | None
    out_of_before: float | None = None
    out_of_after: float | None = None


_RECORD = insert(AuditEntry)


@dataclass(frozen=True)
class Change:
    cause: Cause
    author: Member | None
    reason: str = ""
    former_worth: dict[int, float] = field(default_factory=dict, compare=False)
    """Of the submissions that `remark` has changed, until `rescore` logs what that did to their problems."""

    def record(self, db: Db, *moves: Move) -> None:
        author_id = self.author.id if self.author else None
        who = {"at": db.now, "cause": self.cause, "author_id": author_id, "reason": self.reason}
        if moves:
            db.connection().execute(_RECORD, [move._asdict() | who for move in moves])


_TALLIES = (
    select(Variant.sitting_id, Variant.id, Question.id, Question.points, Question.void, Override.score)
    .add_columns(Override.at_least, Extension.due_at, Submission.id, Submission.submitted_at)
    .add_columns(Submission.score - Submission.hint_cost, Submission.floor, Submission.provisional, Submission.source)
    .join_from(Variant, Question)
    .outerjoin(Override, Override.variant_id == Variant.id)
    .outerjoin(Extension, (Extension.set_id == Question.set_id) & (Extension.member_id == Variant.member_id))
    .outerjoin(Submission, Submission.variant_id == Variant.id)
    .where(~Question.removed)
    .order_by(Variant.id, Submission.attempt)
)
_TALLIES_OF_ONE = _TALLIES.where(Variant.sitting_id == bindparam("sitting"))


def tallies(db: Db, which: ColumnElement[bool]) -> list[Tally]:
    """`which` selects on `Variant` and `Question`."""
    db.flush()
    return list(map(Tally._make, db.connection().execute(_TALLIES.where(which)).all()))


def tallies_of(db: Db, sittings: Sequence[Sitting]) -> list[Tally]:
    if len(sittings) != 1:
        return tallies(db, Variant.sitting_id.in_([sitting.id for sitting in sittings]))
    db.flush()
    return list(map(Tally._make, db.connection().execute(_TALLIES_OF_ONE, {"sitting": sittings[0].id}).all()))


def _standing(problem_set: ProblemSet, tries: Sequence[Tally], due_at: datetime | None) -> Standing:
    first = tries[0]
    score, counted, provisional = None, None, False
    for each in tries if first.submission_id is not None else ():
        worth = max(each.score, each.floor) * late_factor(problem_set, due_for(each.source, due_at), each.submitted_at)
        if score is None or worth >= score:
            score, counted = worth, each.submission_id
        provisional |= each.provisional
    if first.void:
        return Standing(first.question_id, first.points, 1, False, counted, "void")
    provisional &= score != 1
    if first.override is not None and not (first.at_least and (score or 0) > first.override):
        may_rise = provisional and bool(first.at_least)
        return Standing(first.question_id, first.points, first.override, may_rise, counted, "override")
    return Standing(first.question_id, first.points, score, provisional, counted)


def standings(problem_set: ProblemSet, rows: Iterable[Tally]) -> dict[int, dict[int, Standing]]:
    """By sitting, then by variant."""
    tries: dict[tuple[int, int], list[Tally]] = defaultdict(list)
    for row in rows:
        tries[row.sitting_id, row.variant_id].append(row)
    counting = slice(-1 if problem_set.keep == "last" or problem_set.is_exam else 0, None)
    common_due_at = due_time(problem_set, None)
    found: dict[int, dict[int, Standing]] = defaultdict(dict)
    for (sitting_id, variant_id), each in tries.items():
        due_at = due_time(problem_set, each[0].extended_to) if each[0].extended_to else common_due_at
        found[sitting_id][variant_id] = _standing(problem_set, each[counting], due_at)
    return found


def set_scores(
    problem_set: ProblemSet, rows: Sequence[Tally], found: dict[int, dict[int, Standing]] | None = None
) -> dict[int, tuple[float, bool]]:
    """Each begun sitting's share of all the set's points, and whether it is provisional. `found` saves work."""
    begun = {row.sitting_id for row in rows if row.submission_id is not None or row.override is not None}
    problem_count = problem_set.problem_count if begun else 0
    scores = {}
    for sitting_id, by_variant in (found or standings(problem_set, rows)).items():
        if sitting_id in begun:
            asked = list(by_variant.values())
            if len(asked) < problem_count:
                unissued = problem_set.deal({each.question_id for each in asked})
                asked += (Standing(each.id, each.points, float(each.void), False, None) for each in unissued)
            share = sum(each.points * (each.score or 0) for each in asked) / sum(each.points for each in asked)
            scores[sitting_id] = round(share, 9), any(each.provisional for each in asked)
    return scores


def problem_scores(by_variant: Mapping[int, Standing]) -> Json:
    """As `Sitting` stores them."""
    return {
        str(each.question_id): [each.score, each.provisional] for each in by_variant.values() if each.score is not None
    }


def _remarked(problem_set: ProblemSet, rows: Sequence[Tally], former_worth: dict[int, float]) -> list[Move]:
    """How new marks moved what counts for each problem. An override or a better attempt may hold it where it was."""
    touched = {row.variant_id for row in rows if row.submission_id in former_worth}
    now = [row for row in rows if row.variant_id in touched]
    then = [
        row._replace(score=former_worth.pop(row.submission_id or 0, max(row.score, row.floor)), floor=0) for row in now
    ]
    before = standings(problem_set, then)
    return [
        Move(sitting_id, variant_id, before[sitting_id][variant_id].score, standing.score)
        for sitting_id, by_variant in standings(problem_set, now).items()
        for variant_id, standing in by_variant.items()
    ]


def rescore(
    db: Db, problem_set: ProblemSet, sittings: Sequence[Sitting], change: Change | None, out_of_before: float = 0
) -> dict[int, dict[int, Standing]]:
    """Bring stored scores up to date, log what moved and announce it. The sittings must be locked.

    If the set's points were other, as `out_of_before` says, every score has moved, though its share may be the same.
    """
    rows = tallies_of(db, sittings)
    if change:
        # They may have been read before the lock was taken.
        db.expire(problem_set, ["questions", "pool_draws", "question_count", "question_points"])
    found, out_of = standings(problem_set, rows), problem_set.points
    scores = set_scores(problem_set, rows, found)
    reweighted = bool(out_of_before) and not math.isclose(out_of_before, out_of)
    moved: dict[Sitting, Move] = {}
    for sitting in sittings:
        sitting.problem_scores = problem_scores(found[sitting.id])
        score, provisional = scores.get(sitting.id, (None, False))
        if (score, provisional) != (sitting.score, sitting.provisional) or (reweighted and score is not None):
            moved[sitting] = Move(sitting.id, None, sitting.score, score, out_of_before or out_of, out_of)
            sitting.score, sitting.provisional, sitting.score_version = score, provisional, sitting.score_version + 1
    if change:
        change.record(db, *_remarked(problem_set, rows, change.former_worth), *moved.values())
    if moved and problem_set.course.has_integrations:
        signals.scores_changed.send(db, problem_set=problem_set, sittings=list(moved), change=change)
    return found


def remark(db: Db, submission: Submission, result: Result, change: Change, *, may_lower: bool) -> None:
    """Give a set's submission new marks. `rescore` its sitting afterwards, with the same `change`."""
    before, marks = submission.worth, submission.marks
    submission.take_marks(result)
    submission.floor = before if before > submission.earned and not may_lower else 0
    if (before, marks) != (submission.worth, submission.marks):
        submission.marks_version += 1
        change.former_worth.setdefault(submission.id, before)
        signals.remarked.send(db, submission=submission, change=change)
