"""A section is only a name on its students. When they move to a new name, its assistants follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select, update

from service.people.courses.models import Member
from service.platform.site import Db


class SectionMove(NamedTuple):
    member_id: int
    before: str | None
    after: str | None


def note_moves(db: Db, course_id: int, moves: Iterable[SectionMove]) -> None:
    """After students' sections were changed, by an import or one by one.

    A section is another's new name once it is at least as large, and holds only students who came from it. So
    following a rename never shows an assistant anyone whom they could not see before.
    """
    moves = [move for move in moves if move.before != move.after]
    if not moves:
        return
    db.flush()
    db.execute(update(Member), [{"id": move.member_id, "former_section": move.before} for move in moves])
    students = select(Member.section, Member.former_section).filter_by(course_id=course_id, role="student")
    sizes: Counter[str | None] = Counter()
    origins: dict[str | None, set[str | None]] = defaultdict(set)
    for section, former in db.execute(students):
        sizes[section] += 1
        origins[section].add(former)
    left = {move.before for move in moves}
    for assistant in db.scalars(select(Member).filter_by(course_id=course_id, role="assistant")):
        own = set(assistant.assists)
        renamed = {
            new: old
            for new, old in origins.items()
            if new and old <= own and old & left and sizes[new] >= sum(sizes[each] for each in old)
        }
        emptied = {old for each in renamed.values() for old in each if not sizes[old]}
        if renamed:
            assistant.assists = sorted((own - emptied) | renamed.keys())
