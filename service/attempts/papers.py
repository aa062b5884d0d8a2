"""A student's own copy of a set: how it stands, and finding the work in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, TypeVar

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, bindparam, exists, or_, select
from sqlalchemy.orm import aliased, contains_eager, joinedload

from service.attempts.locking import lock_work_of
from service.attempts.models import Sitting, Submission, Variant
from service.attempts.scoring import Standing
from service.people.accounts.models import TokenUse, User
from service.people.accounts.tokens import HOLDER_ID, as_offered
from service.people.courses.access import not_found, or_not_found, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import N_, _
from service.platform.site import Db
from service.sets.models import Extension, ProblemSet, Question, with_totals
from service.sets.terms import Terms, choices_are_final, due_for, late_factor, terms_from

SelectT = TypeVar("SelectT", bound=Select[*tuple[Any, ...]])

GRACE = timedelta(seconds=60)
"""For so long after a deadline work is still taken, since it may have been held up on its way or in the server."""

RECENT_ATTEMPTS = 20
"""How many of a problem's submissions a page loads."""

Phase = Literal["waiting", "ready", "open", "over"]
"""Before the set opens; an exam that can be started; taking answers; handed in or closed."""

_WHY_NOT: dict[Phase, str] = {
    "waiting": N_("This set is not open yet."),
    "ready": N_("Start the exam first."),
    "over": N_("This set takes no more answers."),
}


@dataclass(slots=True)
class Paper:
    member: Member
    problem_set: ProblemSet
    terms: Terms
    sitting: Sitting | None
    variants: Sequence[Variant] | None = None
    standings: Mapping[int, Standing] | None = None
    """Both are kept by whatever has them at hand, so that showing the paper need not read them again."""

    def phase(self, now: datetime) -> Phase:
        return "over" if self.member.course.locked else self.phase_by_the_rules(now)

    def phase_by_the_rules(self, now: datetime) -> Phase:
        """A course's lock aside. It can be undone, so it releases no key."""
        sitting = self.sitting
        if sitting and sitting.finished_at:
            return "over"
        if sitting and sitting.deadline:
            return "open" if now <= sitting.deadline + GRACE else "over"
        if self.terms.not_yet_open(now):
            return "waiting"
        if self.problem_set.is_exam:
            return "over" if self.terms.closed(now) else "ready"
        return "over" if self.terms.closed(now - GRACE) else "open"

    @property
    def own_deadline(self) -> datetime | None:
        """Of an exam that was started, as its terms stand now, with any minutes that staff gave during it."""
        sitting = self.sitting
        by_terms = self.terms.deadline(sitting.started_at) if sitting and sitting.started_at else None
        return by_terms + timedelta(seconds=sitting.added_seconds) if sitting and by_terms else None

    def grace_left(self, now: datetime) -> timedelta | None:
        """An exam that was handed in as time ran out still takes a save that another tab had sent."""
        sitting = self.sitting
        if sitting and sitting.timed_out and sitting.deadline and now <= sitting.deadline + GRACE:
            return sitting.deadline + GRACE - now
        return None

    def is_final(self, now: datetime) -> bool:
        """Whether, as the rules stand, no more work can be taken."""
        return self.phase_by_the_rules(now) == "over" and self.grace_left(now) is None

    def attempts_left(self, used: int, choices_made: bool) -> int | None:
        if choices_made and choices_are_final(self.problem_set):
            return 0
        return None if self.terms.attempts is None else max(0, self.terms.attempts - used)

    def out_of_attempts(self, used: int, choices_made: bool) -> bool:
        """An exam is ended by its clock alone: one that was reopened has submissions from before."""
        return not self.problem_set.is_exam and self.attempts_left(used, choices_made) == 0

    def time_of_work(self, now: datetime) -> datetime:
        """What the grace period lets in counts as sent at the deadline."""
        if self.sitting and self.sitting.deadline:
            return min(now, self.sitting.deadline)
        return self.terms.closes_at if self.terms.closes_at and self.terms.closed(now) else now

    def readable(self, now: datetime) -> bool:
        """Whether the student may see the problems: an exam's only once it has been started, or sat on paper."""
        if self.problem_set.is_exam:
            sitting = self.sitting
            scored_on_paper = sitting and sitting.score is not None and self.terms.closed(now)
            return bool(sitting and (sitting.started_at or sitting.finished_at or scored_on_paper))
        return not self.terms.not_yet_open(now)

    def late_factor(self, submission: Submission) -> float:
        return late_factor(self.problem_set, due_for(submission.source, self.terms.due_at), submission.submitted_at)

    def on_show(self, now: datetime) -> bool:
        return (self.problem_set.published or self.member.is_staff) and self.readable(now)

    def require_open(self, now: datetime) -> None:
        require_unlocked(self.member.course)
        if (phase := self.phase(now)) != "open" and self.grace_left(now) is None:
            raise ConflictError(_(_WHY_NOT[phase]))


@dataclass(slots=True)
class Work:
    """A variant and the paper that it is in, which practice has none of."""

    member: Member
    variant: Variant
    paper: Paper | None


def with_papers(members: SelectT, set_id: SQLColumnExpression[int] | int) -> SelectT:
    """Join to each member their `Extension` and their `Sitting` of a set, where they have them."""
    for table in (Extension, Sitting):
        members = members.outerjoin(table, (table.member_id == Member.id) & (table.set_id == set_id))
    return members


def _with_history(variants: SelectT) -> SelectT:
    """Load the latest submissions of each variant, as many as the parameter `history` says."""
    later = aliased(Submission)
    outdated = exists().where(
        later.variant_id == Variant.id, later.attempt == Submission.attempt + bindparam("history")
    )
    joined = variants.outerjoin(Submission, (Submission.variant_id == Variant.id) & ~outdated.correlate_except(later))
    return joined.order_by(Submission.attempt).options(contains_eager(Variant.submissions))


WORKED_ON = or_(Variant.draft_version > 0, Variant.hints.is_not(None), Variant.submissions.any())
"""Selects the variants that their student has done something with."""

HAS_WORK = or_(
    Sitting.score.is_not(None),
    Sitting.started_at.is_not(None),
    exists().where(Variant.sitting_id == Sitting.id, WORKED_ON).correlate(Sitting),
)
"""Selects the sittings that hold more than their variants. Work on a removed question has no score, but counts."""

HOLDS_WORK = select(Sitting.id).where(Sitting.member_id == Member.id, HAS_WORK).exists()
"""Selects the members who have such a sitting."""

_PAPERS = (
    with_papers(
        select(Member, ProblemSet, Extension, Sitting).join(ProblemSet, ProblemSet.course_id == Member.course_id),
        ProblemSet.id,
    )
    .where(ProblemSet.id == bindparam("set"))
    .options(joinedload(ProblemSet.questions))
    .execution_options(populate_existing=True)
)
_MEMBERS_PAPER = _PAPERS.where(Member.id == bindparam("member"))
_USERS_PAPER = _PAPERS.where(Member.user_id == bindparam("user"), ~Member.dropped)
_HOLDERS_PAPER = _PAPERS.add_columns(User).join(Member.user).where(Member.user_id == HOLDER_ID, ~Member.dropped)
_VARIANTS = _with_history(
    select(Variant)
    .join(Variant.question)
    .where(Variant.sitting_id == bindparam("sitting"), ~Question.removed)
    .order_by(Variant.place.nulls_last(), Question.position)
    .options(contains_eager(Variant.question))
    .execution_options(populate_existing=True)
)
_OWN = (Variant.id == bindparam("variant"), Member.user_id == bindparam("user"), ~Member.dropped)
_LOCK_OWNER = select(Member.id).join(Variant).where(*_OWN).with_for_update(of=Member, key_share=True)
_OWN_VARIANT = select(Variant).join(Variant.member).where(*_OWN)
_WORK = (
    with_papers(
        select(Variant, Member, Sitting, ProblemSet, Extension)
        .join(Variant.member)
        .outerjoin(Variant.question)
        .outerjoin(Question.problem_set),
        Question.set_id,
    )
    .where(*_OWN, Question.removed.is_not(True))
    .options(contains_eager(Variant.question), *with_totals())
    .execution_options(populate_existing=True)
)
_WORK_AND_HISTORY = _with_history(_WORK)


def _paper(member: Member, problem_set: ProblemSet, extension: Extension | None, sitting: Sitting | None) -> Paper:
    return Paper(member, problem_set, terms_from(problem_set, member, extension), sitting)


def _if_visible(paper: Paper) -> Paper | None:
    return paper if paper.problem_set.published or paper.member.is_staff else None


def paper_of(db: Db, member: Member, problem_set: ProblemSet, *, lock: bool = False) -> Paper:
    if lock:
        lock_work_of(db, member)
    return _paper(*db.execute(_MEMBERS_PAPER, {"set": problem_set.id, "member": member.id}).unique().one())


def find_paper(db: Db, user: User, set_id: int) -> Paper:
    """The user's own."""
    row = db.execute(_USERS_PAPER, {"set": set_id, "user": user.id}).unique().one_or_none()
    return or_not_found(row and _if_visible(_paper(*row)))


def find_holders_paper(db: Db, token: str, use: TokenUse, set_id: int) -> tuple[User, Paper] | None:
    """`token_holder` and `find_paper` in one query. None where either would refuse."""
    row = db.execute(_HOLDERS_PAPER, {"set": set_id} | as_offered(token, use, db.now)).unique().one_or_none()
    paper = row and _if_visible(_paper(*row[:-1]))
    return (row.User, paper) if row and paper else None


def papers_of(db: Db, member: Member, problem_sets: Sequence[ProblemSet]) -> list[Paper]:
    """In one query."""
    mine = select(ProblemSet.id, Extension, Sitting).join(Member, Member.course_id == ProblemSet.course_id)
    rows = {row.id: row for row in db.execute(with_papers(mine, ProblemSet.id).where(Member.id == member.id))}
    return [_paper(member, each, rows[each.id].Extension, rows[each.id].Sitting) for each in problem_sets]


def class_papers(
    db: Db, problem_set: ProblemSet, *whose: ColumnElement[bool], dropped_too: bool = False
) -> list[Paper]:
    """By name, in one query. Students who have not begun are there too."""
    everyone = with_papers(select(Member, Extension, Sitting).select_from(Member), problem_set.id)
    present = everyone if dropped_too else everyone.where(~Member.dropped)
    rows = db.execute(present.where(*whose).order_by(Member.name, Member.id))
    return [_paper(member, problem_set, own, sitting) for member, own, sitting in rows]


def variants_of(db: Db, sitting: Sitting | None) -> Sequence[Variant]:
    """In the set's order, with their questions and recent submissions."""
    return db.scalars(_VARIANTS, {"sitting": sitting.id, "history": RECENT_ATTEMPTS}).unique().all() if sitting else ()


def own_variant(db: Db, user: User, variant_id: int) -> Variant:
    """Whether or not it is on show: `find_work` says that."""
    return or_not_found(db.scalar(_OWN_VARIANT, {"variant": variant_id, "user": user.id}))


def find_work(db: Db, user: User, variant_id: int, *, lock: bool = False, history: int = RECENT_ATTEMPTS) -> Work:
    """One of the user's own variants, with so many of its latest submissions."""
    whose = {"variant": variant_id, "user": user.id, "history": history}
    if lock:
        db.connection().execute(_LOCK_OWNER, whose)
    row = db.execute(_WORK_AND_HISTORY if history else _WORK, whose).unique().first()
    if row is None:
        raise not_found()
    variant, member, sitting, problem_set, extension = row
    if sitting is None:
        return Work(member, variant, None)
    paper = _paper(member, problem_set, extension, sitting)
    if not paper.on_show(db.now):
        raise not_found()
    return Work(member, variant, paper)
