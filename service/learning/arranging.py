"""The order of a course's stops, and which of them it hides."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from service.learning.curriculum import Stop, all_stops
from service.learning.models import StopPosition
from service.learning.schemas import ArrangedStopIn, ArrangedStopOut, ArrangementOut, MoveIn
from service.learning.worksheets import copy_offers, describe_offers
from service.people.courses.access import or_not_found, require, require_unlocked
from service.people.courses.models import Course, Member
from service.platform.errors import InvalidError
from service.platform.i18n import _, language
from service.platform.site import Db


def _order_of(db: Db, course_id: int) -> list[ArrangedStopIn]:
    stored = (
        select(StopPosition.stop, StopPosition.hidden).filter_by(course_id=course_id).order_by(StopPosition.position)
    )
    hidden = dict(db.execute(stored).all())
    names = (name for name in dict.fromkeys([*hidden, *all_stops()]) if name in all_stops())
    return [ArrangedStopIn(id=name, hidden=hidden.get(name, False)) for name in names]


def shown_stops(db: Db, course_id: int) -> list[Stop]:
    return [all_stops()[arranged.id] for arranged in _order_of(db, course_id) if not arranged.hidden]


def stops_open_to(db: Db, member: Member) -> dict[str, Stop]:
    """Staff may look at a hidden one."""
    return all_stops() if member.is_staff else {stop.id: stop for stop in shown_stops(db, member.course_id)}


def find_stop(db: Db, member: Member, name: str) -> Stop:
    return or_not_found(stops_open_to(db, member).get(name))


def describe_arrangement(db: Db, actor: Member) -> ArrangementOut:
    require(actor, "instructor")
    stops = [
        ArrangedStopOut(id=arranged.id, title=all_stops()[arranged.id].title.render(language()), hidden=arranged.hidden)
        for arranged in _order_of(db, actor.course_id)
    ]
    return ArrangementOut(stops=stops, worksheets=describe_offers(db, actor))


def _begin_change(db: Db, actor: Member) -> None:
    require(actor, "instructor")
    require_unlocked(actor.course)
    db.execute(select(Course.id).filter_by(id=actor.course_id).with_for_update(key_share=True))


def _store(db: Db, course_id: int, order: Sequence[ArrangedStopIn]) -> None:
    db.execute(delete(StopPosition).filter_by(course_id=course_id))
    db.add_all(
        StopPosition(course_id=course_id, stop=arranged.id, position=position, hidden=arranged.hidden)
        for position, arranged in enumerate(order)
    )
    db.flush()


def arrange(db: Db, actor: Member, order: Sequence[ArrangedStopIn]) -> None:
    _begin_change(db, actor)
    if sorted(arranged.id for arranged in order) != sorted(all_stops()):
        raise InvalidError(_("List each of these stops once: %(stops)s.", stops=", ".join(all_stops())), "stops")
    _store(db, actor.course_id, order)


def move_stop(db: Db, actor: Member, wish: MoveIn) -> None:
    """One change to what is stored now, so that a stale page undoes nobody's work."""
    _begin_change(db, actor)
    order = _order_of(db, actor.course_id)
    position = or_not_found(next((at for at, arranged in enumerate(order) if arranged.id == wish.stop), None))
    if wish.move in ("hide", "show"):
        order[position].hidden = wish.move == "hide"
    else:
        order.insert(max(0, position + (1 if wish.move == "down" else -1)), order.pop(position))
    _store(db, actor.course_id, order)


def copy_path(db: Db, course: Course, teacher: Member) -> None:
    """To the course of `teacher`, which has its sets already."""
    _store(db, teacher.course_id, _order_of(db, course.id))
    copy_offers(db, course.id, teacher.course_id)
