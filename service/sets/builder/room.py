"""Running an exam: who sits it, more time for one student or for all, notices, and the access code."""

import secrets
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import select

from service.attempts.changes import TYPED_IN, changing_terms
from service.attempts.locking import lock_work_of
from service.attempts.models import Sitting
from service.attempts.papers import Paper, class_papers, paper_of
from service.attempts.room import plain_code
from service.attempts.scoring import Change, Move
from service.attempts.views import seconds_left
from service.people.courses.access import in_care_of, require
from service.people.courses.models import Member
from service.platform.db import MAX_ID
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.schemas import validate
from service.platform.site import Db
from service.sets.actions import apply_rules, rules_of
from service.sets.builder.revising import hold, revising
from service.sets.builder.schemas import (
    AccessCodeIn,
    MinutesIn,
    NoticeIn,
    RoomOut,
    Seat,
    SentNotice,
    StudentRef,
    TimeIn,
)
from service.sets.models import Extension, ProblemSet
from service.sets.schemas import MAX_MINUTES, Rules

MAX_NOTICES = 20
SHORTEST_CODE = 4

_MINUTE = timedelta(minutes=1)


def _time_limit(problem_set: ProblemSet) -> int:
    if problem_set.time_limit_minutes is None:
        raise ConflictError(_("This set is not an exam."))
    return problem_set.time_limit_minutes


def _own_sections(actor: Member) -> list[str]:
    """Empty for one who looks after the whole class."""
    return list(actor.assists) if actor.role == "assistant" else []


def seat_of(db: Db, paper: Paper) -> Seat:
    sitting = paper.sitting or Sitting(added_seconds=0)
    left = seconds_left(db, paper)
    ended: Literal["handed-in", "timed-out"] = "handed-in" if sitting.handed_in_by_student else "timed-out"
    return Seat(
        student=StudentRef.model_validate(paper.member),
        state="on-paper" if sitting.on_paper else "not-started" if left is None else "working" if left else ended,
        started_at=sitting.started_at,
        finished_at=None if left else sitting.finished_at or sitting.deadline,
        minutes=(paper.terms.time_limit or timedelta()) / _MINUTE + sitting.added_seconds / 60,
        seconds_left=left,
        ends_at=paper.own_deadline or paper.terms.closes_at,
    )


def seats(db: Db, actor: Member, problem_set: ProblemSet) -> list[Seat]:
    _time_limit(problem_set)
    return [seat_of(db, paper) for paper in class_papers(db, problem_set, in_care_of(actor))]


def add_minutes(db: Db, actor: Member, problem_set: ProblemSet, details: MinutesIn) -> None:
    """The close moves with the limit, or it would take the minutes from those who started late."""
    more = timedelta(minutes=details.minutes)
    with revising(db, actor, problem_set, despite_solutions=details.despite_solutions):
        minutes = _time_limit(problem_set) + details.minutes
        if minutes > MAX_MINUTES:
            raise InvalidError(_("An exam lasts a week at most."), "minutes")
        longer = {"time_limit_minutes": minutes, "closes_at": problem_set.closes_at and problem_set.closes_at + more}
        apply_rules(problem_set, validate(Rules, dict(rules_of(problem_set)) | longer))
        for extension in db.scalars(select(Extension).filter_by(set_id=problem_set.id)):
            extension.closes_at = extension.closes_at and extension.closes_at + more


def _time_to_add(db: Db, ends_at: datetime, minutes: int | None) -> timedelta:
    """So that the exam ends `minutes` from now. It is never cut short, and asking twice adds nothing."""
    left = ends_at - db.now
    if minutes is None and left < _MINUTE:
        raise InvalidError(_("This student's time has run out. Say how many minutes they get."), "minutes")
    if minutes and left >= (minutes + 1) * _MINUTE:
        message = _("This student has %(minutes)s min left already. Give more than that.", minutes=left // _MINUTE)
        raise InvalidError(message, "minutes")
    return max(minutes * _MINUTE - left, timedelta()) if minutes else timedelta()


def _close_later(db: Db, paper: Paper, minutes: int | None) -> None:
    """For a student who has not started. They start as anybody does, with the access code."""
    closes_at, own_limit = paper.terms.closes_at, paper.terms.time_limit
    if not (closes_at and own_limit):
        raise ConflictError(_("This student can start at any time, and will have the whole time limit."))
    # Their terms add their extra time to the close that an extension gives.
    extra_time = own_limit - _time_limit(paper.problem_set) * _MINUTE
    later = closes_at + _time_to_add(db, closes_at, minutes) - extra_time
    db.merge(Extension(set_id=paper.problem_set.id, member_id=paper.member.id, closes_at=later))


def _let_go_on(db: Db, actor: Member, paper: Paper, sitting: Sitting, ends_at: datetime, wish: TimeIn) -> None:
    if sitting.handed_in_by_student and not wish.reopen:
        raise ConflictError(_("This student has handed in. Reopen the paper to let them go on."), "reopen")
    added = _time_to_add(db, ends_at, wish.minutes)
    if not (added or sitting.finished_at):
        return
    minutes = (ends_at + added - db.now) // _MINUTE
    if sitting.finished_at:
        reason = _("The exam was reopened after it had been handed in, with %(minutes)s min left.", minutes=minutes)
    else:
        reason = _("The student was given %(minutes)s min from this moment.", minutes=minutes)
    points = paper.problem_set.points
    Change("time", actor, reason).record(db, Move(sitting.id, None, sitting.score, sitting.score, points, points))
    sitting.added_seconds += added.total_seconds()
    sitting.finished_at = None


def give_time(db: Db, actor: Member, problem_set: ProblemSet, student: Member, wish: TimeIn) -> Paper:
    """Minutes from now, or the paper back. Its drafts are what was handed in, and the next hand-in replaces that."""
    # Only an instructor may let a student answer with the marks in hand.
    hold(db, actor, problem_set, "instructor" if wish.despite_solutions else "assistant")
    _time_limit(problem_set)
    if not problem_set.published:
        raise ConflictError(_("Students cannot open this exam. Publish it first."))
    if not (wish.minutes or wish.reopen):
        raise InvalidError(_("This is required."), "minutes")
    lock_work_of(db, student)
    with changing_terms(db, [problem_set], Change("time", actor), [student], despite_solutions=wish.despite_solutions):
        paper = paper_of(db, student, problem_set)
        typed_in = select(Sitting.id).filter_by(set_id=problem_set.id, member_id=student.id).where(TYPED_IN)
        if paper.sitting and (paper.sitting.on_paper or db.scalar(typed_in)):
            raise ConflictError(_("This student sat the exam on paper, so there is no clock to give time on."))
        if paper.sitting and (ends_at := paper.own_deadline):
            _let_go_on(db, actor, paper, paper.sitting, ends_at, wish)
        else:
            _close_later(db, paper, wish.minutes)
    return paper_of(db, student, problem_set)


def _may_withdraw(actor: Member, notice: SentNotice) -> bool:
    own = _own_sections(actor)
    return not own or bool(notice.sections and set(notice.sections) <= set(own))


def room_of(actor: Member, problem_set: ProblemSet) -> RoomOut:
    require(actor, "assistant")
    _time_limit(problem_set)
    notices = [SentNotice.model_validate(each) for each in problem_set.notices]
    for notice in notices:
        notice.can_withdraw = _may_withdraw(actor, notice)
    return RoomOut(access_code=problem_set.access_code, can_set_code=not _own_sections(actor), notices=notices)


def send_notice(db: Db, actor: Member, problem_set: ProblemSet, details: NoticeIn) -> None:
    """To the papers of everyone in the actor's care. The same words twice running are one notice."""
    hold(db, actor, problem_set, "assistant")
    _time_limit(problem_set)
    message = {"text": details.text, "sections": _own_sections(actor)}
    if problem_set.notices and message.items() <= problem_set.notices[-1].items():
        return
    if len(problem_set.notices) >= MAX_NOTICES:
        raise ConflictError(_("An exam holds at most %(most)s notices. Withdraw one first.", most=MAX_NOTICES))
    # Not a count, or a stale page would take a new notice for one that was withdrawn.
    sent = {"id": secrets.randbelow(MAX_ID) + 1, "sent_at": db.now.isoformat()}
    problem_set.notices = [*problem_set.notices, message | sent]


def withdraw_notice(db: Db, actor: Member, problem_set: ProblemSet, notice_id: int) -> None:
    hold(db, actor, problem_set, "assistant")
    if any(each.id == notice_id and not each.can_withdraw for each in room_of(actor, problem_set).notices):
        require(actor, "instructor")
    problem_set.notices = [each for each in problem_set.notices if each["id"] != notice_id]


def set_access_code(db: Db, actor: Member, problem_set: ProblemSet, details: AccessCodeIn) -> None:
    """It is the whole class's, so an assistant of some sections cannot. Those who have started go on."""
    hold(db, actor, problem_set, "instructor" if _own_sections(actor) else "assistant")
    _time_limit(problem_set)
    if details.access_code and len(plain_code(details.access_code)) < SHORTEST_CODE:
        raise InvalidError(_("Give at least %(least)s letters or digits.", least=SHORTEST_CODE), "access_code")
    problem_set.access_code = details.access_code or None
