"""Making a student's place from the LMS and their other place one, with no work lost."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select, update

from service.assignments.models import Assignment, Extension
from service.attempts import signals
from service.attempts.following import apply_terms
from service.attempts.locking import lock_sittings
from service.attempts.models import Sitting, Variant
from service.attempts.papers import HAS_WORK
from service.attempts.scoring import Change, Move
from service.courses.models import Member
from service.errors import ConflictError
from service.i18n import _
from service.lti.models import Enrolment
from service.roster.places import remove_idle_account
from service.site import Db


class Pair(NamedTuple):
    other: Member
    from_lms: Member


class Merger:
    """Moves the papers and extensions of each place from the LMS to its other one."""

    def __init__(self, db: Db, actor: Member, pairs: Sequence[Pair]) -> None:
        self._db, self._change = db, Change("rules", actor, _("Two places of this student were merged."))
        ids = [place.id for pair in pairs for place in pair]
        self._papers: dict[int, dict[Assignment, Sitting]] = defaultdict(dict)
        for sitting in lock_sittings(db, Sitting.member_id.in_(ids)):
            if sitting.started_at and not sitting.finished_at:
                raise ConflictError(_("%(name)s is sitting an exam. Wait until it ends.", name=sitting.member.name))
            self._papers[sitting.member_id][sitting.assignment] = sitting
        self._worked_on = set(db.scalars(select(Sitting.id).where(Sitting.member_id.in_(ids), HAS_WORK)))
        self._extensions: dict[int, dict[int, Extension]] = defaultdict(dict)
        for extension in db.scalars(select(Extension).where(Extension.member_id.in_(ids))):
            self._extensions[extension.member_id][extension.assignment_id] = extension

    def _merit(self, sitting: Sitting) -> tuple[float, bool]:
        """The better score, and failing that the paper that has been worked on."""
        return -1 if sitting.score is None else sitting.score, sitting.id in self._worked_on

    def _hand_over(self, sitting: Sitting, heir: Member) -> None:
        self._db.execute(update(Variant).filter_by(sitting_id=sitting.id).values(member_id=heir.id))
        sitting.member = heir
        self._db.flush()

    def _set_aside(self, pair: Pair, sittings: Sequence[Sitting]) -> None:
        """In a dropped place, unless there is nothing in them. An unpublished set's paper may have been printed."""
        keeper = Member(course=pair.other.course, name=pair.other.name, section=pair.other.section, dropped=True)
        for sitting in sittings:
            if sitting.id in self._worked_on or not sitting.assignment.published:
                self._db.add(keeper)
                self._db.flush()
                self._hand_over(sitting, keeper)
            else:
                self._db.execute(delete(Sitting).filter_by(id=sitting.id))

    def _move_papers(self, pair: Pair) -> list[Sitting]:
        """Returns those that the other place gains."""
        ours, gained, losers = self._papers[pair.other.id], [], []
        for assignment, sitting in self._papers[pair.from_lms.id].items():
            rival = ours.get(assignment)
            if rival and self._merit(rival) >= self._merit(sitting):
                losers.append(sitting)
                continue
            gained.append(sitting)
            if rival:
                losers.append(rival)
                # A receiver of events keeps the highest version that it has seen for this place.
                sitting.score_version = max(sitting.score_version, rival.score_version)
                if rival.score != sitting.score:
                    self._change.record(self._db, Move(sitting.id, None, rival.score, sitting.score))
        self._set_aside(pair, losers)
        for sitting in gained:
            self._hand_over(sitting, pair.other)
        return gained

    def _move_extensions(self, pair: Pair) -> None:
        """Of two for one set, the more generous terms hold."""
        held = self._extensions[pair.other.id]
        for set_id, theirs in self._extensions[pair.from_lms.id].items():
            ours = held.get(set_id) or Extension(assignment_id=set_id, member_id=pair.other.id)
            for name in ("due_at", "closes_at", "extra_attempts", "extra_minutes"):
                terms = (getattr(each, name) for each in (ours, theirs))
                setattr(ours, name, max((term for term in terms if term is not None), default=None))
            self._db.add(ours)

    def move(self, pair: Pair) -> None:
        db, (heir, leaving) = self._db, pair
        gained = self._move_papers(pair)
        self._move_extensions(pair)
        db.execute(update(Variant).filter_by(member_id=leaving.id, sitting_id=None).values(member_id=heir.id))
        terms_differ = self._extensions[leaving.id] or leaving.extra_time_percent > heir.extra_time_percent
        _take_over(db, pair)
        for sitting in gained:
            sitting.score_version += sitting.score is not None
        sets = {*(self._papers[heir.id] if terms_differ else ()), *(sitting.assignment for sitting in gained)}
        for assignment in sets:
            apply_terms(db, assignment, self._change, heir)
        for sitting in gained:
            if sitting.score is not None:
                signals.scores_changed.send(db, assignment=sitting.assignment, sittings=[sitting], change=self._change)


def _take_over(db: Db, pair: Pair) -> None:
    heir, leaving = pair
    db.execute(delete(Enrolment).filter_by(member_id=heir.id))
    db.execute(update(Enrolment).filter_by(member_id=leaving.id).values(member_id=heir.id))
    db.delete(leaving)
    db.flush()
    former_holder, heir.user_id = heir.user_id, leaving.user_id
    heir.student_id, heir.section = heir.student_id or leaving.student_id, heir.section or leaving.section
    heir.extra_time_percent = max(heir.extra_time_percent, leaving.extra_time_percent)
    remove_idle_account(db, former_holder)
