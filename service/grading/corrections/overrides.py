"""A person's score for one student's problem."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select

from service.attempts.locking import lock_sittings
from service.attempts.models import Override, Sitting, Variant
from service.attempts.scoring import Change, Move, Standing, rescore, standings, tallies_of
from service.grading.corrections.schemas import OverrideIn
from service.people.accounts.models import User
from service.people.courses.access import find_member, find_student, not_found, or_not_found, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.rounding import round_half_up
from service.platform.site import Db


def find_students_problem(db: Db, user: User, variant_id: int) -> tuple[Member, Variant]:
    """For staff: a problem in a set, of a student in their care."""
    variant = db.get(Variant, variant_id)
    # Each of these is read by itself, and an erase can come between them.
    if not (variant and variant.member and variant.question) or variant.question.removed:
        raise not_found()
    actor = find_member(db, user, variant.member.course_id)
    find_student(db, actor, variant.member_id)
    return actor, variant


def lock_problem(db: Db, variant: Variant) -> Sitting:
    # The student may have been erased while this waited for the lock.
    return or_not_found(next(iter(lock_sittings(db, Sitting.id == variant.sitting_id)), None))


def standing_on(db: Db, sitting: Sitting, variant: Variant) -> Standing:
    return or_not_found(standings(sitting.problem_set, tallies_of(db, [sitting]))[sitting.id].get(variant.id))


def overrides_in(db: Db, sitting_ids: Collection[int]) -> dict[int, Override]:
    """By variant."""
    theirs = select(Override).join(Variant).where(Variant.sitting_id.in_(sitting_ids))
    return {each.variant_id: each for each in db.scalars(theirs.execution_options(populate_existing=True))}


class ByHand(NamedTuple):
    share: float
    reason: str | None = None
    """None keeps what the score that it replaces had."""
    at_least: bool | None = False
    """Whether a better attempt counts in its place. None keeps this too."""


def share_of(points: float, out_of: float) -> float:
    if points > max(out_of, round_half_up(out_of)):
        raise InvalidError(_("Enter %(le)s or less.", le=format(out_of, "g")), "points")
    return min(points / out_of, 1)


def _follow_paper_exam(db: Db, sitting: Sitting, problems: Collection[Standing]) -> None:
    """An exam that was never started and is marked throughout was sat on paper, so it is handed in."""
    if sitting.problem_set.is_exam and not sitting.started_at:
        typed_in = any(each.submission_id for each in problems)
        scored = all(each.score is not None for each in problems) and any(e.set_by == "override" for e in problems)
        sitting.finished_at = (sitting.finished_at or db.now) if typed_in or scored else None


def write_overrides(db: Db, actor: Member, sittings: Sequence[Sitting], scores: Mapping[int, ByHand | None]) -> None:
    """By variant, where None lets its own marks count again. The sittings are of one set, and locked."""
    problem_set = sittings[0].problem_set
    before = standings(problem_set, tallies_of(db, sittings))
    earlier = overrides_in(db, [each.id for each in sittings])
    reasons = {}
    for variant_id, score in scores.items():
        override = earlier.get(variant_id)
        if score:
            db.add(override := override or Override(variant_id=variant_id, reason=""))
            override.score = score.share
            override.at_least = bool(override.at_least) if score.at_least is None else score.at_least
            override.author_id, override.made_at = actor.id, db.now
            reasons[variant_id] = override.reason = override.reason if score.reason is None else score.reason
        elif override:
            db.delete(override)
            reasons[variant_id] = ""
    after, moves = standings(problem_set, tallies_of(db, sittings)), defaultdict(list)
    for sitting in sittings:
        _follow_paper_exam(db, sitting, after[sitting.id].values())
        for variant_id in sorted(after[sitting.id].keys() & reasons.keys()):
            move = Move(sitting.id, variant_id, *(each[sitting.id][variant_id].score for each in (before, after)))
            moves[reasons[variant_id]].append(move)
    for reason, alike in moves.items():
        Change("override", actor, reason).record(db, *alike)
    rescore(db, problem_set, sittings, Change("override", actor, next(iter(moves)) if len(moves) == 1 else ""))


def set_score(db: Db, actor: Member, variant: Variant, details: OverrideIn) -> None:
    """In place of the problem's own marks, now and later."""
    require_unlocked(actor.course)
    sitting = lock_problem(db, variant)
    standing = standing_on(db, sitting, variant)
    if standing.submission_id and not details.reason:
        # Marks that the student may have seen are being set aside.
        raise InvalidError(_("This is required."), "reason")
    score = ByHand(share_of(details.points, standing.points), details.reason)
    write_overrides(db, actor, [sitting], {variant.id: score})


def raise_score(db: Db, actor: Member, sitting: Sitting, variant: Variant, points: float, reason: str) -> None:
    """In a locked sitting. A better attempt still counts, unless `set_score` has put the problem's marks aside."""
    require_unlocked(actor.course)
    standing = standing_on(db, sitting, variant)
    present = standing.score or 0
    if points < (shown := round_half_up(present * standing.points)):
        message = _("The problem already scores %(points)s, and a reply cannot lower it.", points=format(shown, "g"))
        raise InvalidError(message, "points")
    earlier = db.get(Override, variant.id)
    share = max(share_of(points, standing.points), present)
    score = ByHand(share, reason, at_least=earlier is None or earlier.at_least)
    write_overrides(db, actor, [sitting], {variant.id: score})


def remove_override(db: Db, actor: Member, variant: Variant) -> None:
    """The problem's own marks count again."""
    require_unlocked(actor.course)
    write_overrides(db, actor, [lock_problem(db, variant)], {variant.id: None})
