"""The one way to make two members of a course into one, with no work lost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Column, delete, exists, select, update

from service.attempts import signals
from service.attempts.changes import changing_terms
from service.attempts.locking import lock_sittings
from service.attempts.models import Sitting, Variant
from service.attempts.papers import HAS_WORK, paper_of
from service.attempts.scoring import Change, Move, rescore
from service.people.accounts.models import Link
from service.people.courses.access import require_unlocked
from service.people.courses.models import Course, Member
from service.people.roster.members import remove_idle_account
from service.platform.db import Base
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import Extension, ProblemSet
from service.sets.terms import EXTENDED_TERMS


class Pair(NamedTuple):
    """The first stays, and takes the account of the second or, if that has none, its details from the roster."""

    kept: Member
    absorbed: Member


def _share_terms(db: Db, pair: Pair) -> None:
    """Both get the more generous terms, so that their papers are compared by what they will be worth."""
    pair.kept.extra_time_percent = pair.absorbed.extra_time_percent = max(each.extra_time_percent for each in pair)
    by_set: dict[int, list[Extension]] = defaultdict(list)
    for extension in db.scalars(select(Extension).where(Extension.member_id.in_([each.id for each in pair]))):
        by_set[extension.set_id].append(extension)
    for set_id, extensions in by_set.items():
        given = {name: [term for each in extensions if (term := getattr(each, name))] for name in EXTENDED_TERMS}
        best = {name: max(terms) for name, terms in given.items() if terms}
        for member in pair:
            db.merge(Extension(set_id=set_id, member_id=member.id, **best))


def _hand_over(db: Db, sitting: Sitting, heir: Member) -> None:
    db.add(heir)
    db.flush()
    db.execute(update(Variant).filter_by(sitting_id=sitting.id).values(member_id=heir.id))
    sitting.member_id, sitting.member = heir.id, heir
    db.flush()


def _require_not_running(sitting: Sitting) -> None:
    if sitting.started_at and not sitting.finished_at:
        raise ConflictError(_("%(name)s is sitting an exam. Wait until it ends.", name=sitting.member.name))


def _keep_better_papers(db: Db, pair: Pair, change: Change) -> list[Sitting]:
    """Of two papers for one set, the other goes to a dropped namesake. Returns those that `kept` gains."""
    theirs = Sitting.member_id.in_([each.id for each in pair])
    sittings = lock_sittings(db, theirs)
    worked_on = set(db.scalars(select(Sitting.id).where(theirs, HAS_WORK)))
    if pair.absorbed.joined:
        # One of the two accounts is about to be shut out.
        for sitting in sittings:
            _require_not_running(sitting)
    own = {each.set_id: each for each in sittings if each.member is pair.kept}
    listed = pair.kept if pair.absorbed.joined else pair.absorbed
    section = listed.section or pair.kept.section
    namesake = Member(course=pair.kept.course, name=listed.name, section=section, dropped=True)
    gained = []
    for best in [each for each in sittings if each.member is pair.absorbed]:
        if rival := own.get(best.set_id):
            rescore(db, best.problem_set, [rival, best], change)
            best, other = sorted(
                (rival, best), key=lambda each: (each.score is None, -(each.score or 0), each.id not in worked_on)
            )
            _require_not_running(other)
            # A paper that its student could not have opened was issued to be printed.
            opened = other.member.joined and paper_of(db, other.member, other.problem_set).on_show(db.now)
            if best is not rival:
                # A receiver of events keeps the highest version that it has seen for this member.
                best.score_version = max(best.score_version, rival.score_version)
                if best.score != rival.score:
                    change.record(db, Move(best.id, None, rival.score, best.score))
            if opened and other.id not in worked_on:
                db.execute(delete(Sitting).filter_by(id=other.id))
            else:
                _hand_over(db, other, namesake)
        if best is not rival:
            _hand_over(db, best, pair.kept)
            gained.append(best)
    return gained


def _references_to_members() -> Iterator[Column[int]]:
    """Other than invitations, which end with their member."""
    members = Base.metadata.tables[Member.__tablename__]
    for table in Base.metadata.sorted_tables:
        if table is not Link.__table__:
            yield from (column for column in table.columns if column.references(members.c.id))


def _move_records(db: Db, heirs: dict[int, int]) -> None:
    """In every table, so that no feature is forgotten. Of two rows that would get one key, the heir's stays."""
    db.flush()
    for column in _references_to_members():
        table, twin = column.table, column.table.alias()
        for member_id in db.scalars(select(column).where(column.in_(heirs)).distinct()).all():
            moved = update(table).where(column == member_id).values({column: heirs[member_id]})
            if column.primary_key:
                key = {each: each for each in table.primary_key} | {column: heirs[member_id]}
                moved = moved.where(~exists().where(*(twin.c[each.name] == value for each, value in key.items())))
            db.execute(moved)


def _absorb(db: Db, pairs: Sequence[Pair]) -> None:
    # A link that was made for one of the two must not hand over the work of both.
    db.execute(delete(Link).where(Link.member_id.in_([pair.kept.id for pair in pairs])))
    _move_records(db, {absorbed.id: kept.id for kept, absorbed in pairs})
    for pair in pairs:
        db.delete(pair.absorbed)
    db.flush()
    for kept, absorbed in pairs:
        if absorbed.joined:
            former_account, kept.user_id = kept.user_id, absorbed.user_id
            kept.student_id, kept.section = kept.student_id or absorbed.student_id, kept.section or absorbed.section
            remove_idle_account(db, former_account)
        else:
            kept.name, kept.student_id = absorbed.name, absorbed.student_id or kept.student_id
            # An address that the student typed must not come to pass for one that staff entered.
            kept.email = absorbed.email or (kept.email if kept.on_roster and not absorbed.student_id else None)
            kept.section, kept.on_roster = absorbed.section or kept.section, True


def _bearing_on_work(db: Db, pairs: Sequence[Pair]) -> list[Pair]:
    """Most rows of a roster bring only a name, and a class of them is merged in a few statements."""
    absorbed = [pair.absorbed.id for pair in pairs]
    holders = {
        member_id
        for table in (Sitting, Extension)
        for member_id in db.scalars(select(table.member_id).where(table.member_id.in_(absorbed)))
    }
    return [
        each
        for each in pairs
        if each.absorbed.id in holders or each.absorbed.joined or each.absorbed.extra_time_percent
    ]


def merge_members(
    db: Db, course: Course, pairs: Sequence[Pair], author: Member | None, *, despite_solutions: bool = False
) -> None:
    """Under `lock_people`. Raises `SolutionsShownError` rather than reopen work whose solution was shown."""
    require_unlocked(course)
    everyone = Member.id.in_([each.id for pair in pairs for each in pair])
    locked = select(Member).where(everyone).order_by(Member.id).with_for_update(of=Member)
    db.scalars(locked.execution_options(populate_existing=True)).all()
    change = Change("rules", author, _("This student was in the course twice, and the two were merged."))
    with_work = _bearing_on_work(db, pairs)
    sets = db.scalars(select(ProblemSet).filter_by(course_id=course.id).order_by(ProblemSet.id)).all()
    students, heirs = [each for pair in with_work for each in pair], {gone.id: kept.id for kept, gone in with_work}
    with changing_terms(
        db, sets if with_work else [], change, students, despite_solutions=despite_solutions, heirs=heirs
    ):
        gained = []
        for pair in with_work:
            _share_terms(db, pair)
            gained += _keep_better_papers(db, pair, change)
        _absorb(db, pairs)
    for sitting in gained:
        if sitting.score is not None and course.has_integrations:
            sitting.score_version += 1
            signals.scores_changed.send(db, problem_set=sitting.problem_set, sittings=[sitting], change=change)
