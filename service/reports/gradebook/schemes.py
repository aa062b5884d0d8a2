"""A course's categories, their weights, and which set is in which."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import select

from service.people.courses.access import require, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import InvalidError, NotFoundError
from service.platform.i18n import _
from service.platform.site import Db
from service.reports.gradebook.arithmetic import hundredths
from service.reports.gradebook.models import Scheme
from service.reports.gradebook.schemas import SchemeIn
from service.sets.actions import sets_of
from service.sets.models import ProblemSet


def _renumbered(scheme: SchemeIn, new_ids: Mapping[int, int]) -> SchemeIn:
    """Without the sets that `new_ids` lacks."""
    copy = scheme.model_copy(deep=True)
    for ids in copy.groups:
        ids[:] = [new_ids[each] for each in ids if each in new_ids]
    return copy


def _placing(scheme: SchemeIn, sets: Sequence[ProblemSet]) -> SchemeIn:
    """Of just these sets. One that has no place yet joins the first category or, if it is an exam, the last."""
    placing = _renumbered(scheme, {each.id: each.id for each in sets})
    placed = {each for ids in placing.groups for each in ids}
    for each in sets if placing.categories else ():
        if each.id not in placed:
            placing.categories[-1 if each.is_exam else 0].sets.append(each.id)
    return placing


def scheme_for(db: Db, course_id: int, sets: Sequence[ProblemSet]) -> SchemeIn:
    rules = db.scalar(select(Scheme.rules).filter_by(course_id=course_id).order_by(Scheme.id.desc()).limit(1))
    return _placing(SchemeIn.model_validate(rules or {}), sets)


def describe_scheme(db: Db, actor: Member) -> SchemeIn:
    require(actor, "assistant")
    return scheme_for(db, actor.course_id, sets_of(db, actor))


def _check(scheme: SchemeIn, sets: Sequence[ProblemSet]) -> None:
    total = sum(hundredths(category.weight) for category in scheme.categories)
    # Three equal weights come to 99.99.
    if scheme.categories and abs(total - 100_00) > 1:
        raise InvalidError(
            _("The weights add up to %(total)s. Make them add up to 100.", total=format(total / 100, "g"))
        )
    names = [category.name.casefold() for category in scheme.categories]
    for category in scheme.categories:
        if names.count(category.name.casefold()) > 1:
            raise InvalidError(_("Two categories are called “%(name)s”.", name=category.name))
    titles = {each.id: each.title for each in sets}
    for set_id, times in Counter(each for ids in scheme.groups for each in ids).items():
        if set_id not in titles:
            raise NotFoundError(_("This course has no set with the id %(id)s.", id=set_id))
        if times > 1:
            raise InvalidError(_("“%(title)s” is listed twice. A set has one place.", title=titles[set_id]))


def set_scheme(db: Db, actor: Member, scheme: SchemeIn) -> SchemeIn:
    require(actor, "instructor")
    require_unlocked(actor.course)
    sets = sets_of(db, actor)
    _check(scheme, sets)
    scheme = _placing(scheme, sets)
    if scheme.model_dump() != scheme_for(db, actor.course_id, sets).model_dump():
        db.add(Scheme(course_id=actor.course_id, rules=scheme.model_dump(), author_id=actor.id, made_at=db.now))
    return scheme


def copy_scheme(db: Db, actor: Member, teacher: Member) -> None:
    """To the course of `teacher`, which has just been given the same sets in the same order."""
    new_ids = {old.id: new.id for old, new in zip(sets_of(db, actor), sets_of(db, teacher), strict=False)}
    set_scheme(db, teacher, _renumbered(describe_scheme(db, actor), new_ids))
