"""An exam's room, as a student meets it: the code at its door, its clock and its notices."""

import hmac
from collections.abc import Iterable
from datetime import timedelta
from unicodedata import category, normalize

from sqlalchemy import bindparam, select

from service.attempts.models import Sitting
from service.attempts.papers import Paper, with_papers
from service.attempts.schemas import ClockOut, NoticeOut
from service.people.accounts.limits import Limit
from service.people.accounts.models import User
from service.people.courses.access import or_not_found
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet

WRONG_CODES = Limit("access-code", 10, timedelta(minutes=5))

_CLOCK = (
    with_papers(
        select(Sitting.deadline, Sitting.finished_at, ProblemSet.notices, Member.section).join_from(
            Member, ProblemSet, ProblemSet.course_id == Member.course_id
        ),
        ProblemSet.id,
    )
    .where(ProblemSet.id == bindparam("set"), Member.user_id == bindparam("user"), ~Member.dropped)
    .where(ProblemSet.published | Member.role.in_(("assistant", "instructor")))
)


def plain_code(typed: str) -> str:
    """Without what a whiteboard or an input method leaves in doubt: case, width, spaces and dashes."""
    folded = normalize("NFKC", typed).casefold()
    return "".join(sign for sign in folded if not sign.isspace() and category(sign) not in ("Pd", "Cf"))


def require_access_code(db: Db, paper: Paper, typed: str) -> None:
    """A wrong try is committed. A new code starts the count again, which frees a student who ran out of tries."""
    code = paper.problem_set.access_code
    if not code or paper.member.is_staff:
        return
    if not plain_code(typed):
        raise InvalidError(_("This exam needs an access code. Ask the staff in the room."), "access_code")
    who = paper.member.id, paper.problem_set.id, code
    if not hmac.compare_digest(plain_code(typed).encode(), plain_code(code).encode()):
        WRONG_CODES.spend(db, who)
        raise InvalidError(_("This is not the access code. Check it with the staff in the room."), "access_code")
    WRONG_CODES.require_left(db, who)


def _addressed_to(section: str | None, notices: Iterable[Json]) -> list[NoticeOut]:
    return [NoticeOut.model_validate(each) for each in notices if not each["sections"] or section in each["sections"]]


def notices_on(paper: Paper) -> list[NoticeOut]:
    """None before the clock starts, since a notice may tell what a problem asks."""
    started = paper.sitting and paper.sitting.started_at
    return _addressed_to(paper.member.section, paper.problem_set.notices) if started else []


def read_clock(db: Db, user: User, set_id: int) -> ClockOut:
    """Every open paper asks every few seconds, so this is one statement."""
    row = db.connection().execute(_CLOCK, {"set": set_id, "user": user.id}).first()
    deadline, finished_at, notices, section = or_not_found(row)
    if deadline is None:
        return ClockOut(seconds_left=0 if finished_at else None, notices=[])
    left = 0 if finished_at else max(0, (deadline - db.site.clock()).total_seconds())
    return ClockOut(seconds_left=left, notices=_addressed_to(section, notices))
