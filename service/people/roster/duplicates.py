"""Students who are in a course twice, because they joined by themselves and are on a roster too."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from sqlalchemy import select

from service.people.courses.access import not_found, require
from service.people.courses.models import Member
from service.people.roster.importing import member_rows
from service.people.roster.matching import MemberRow
from service.people.roster.members import begin_change
from service.people.roster.merging import Pair, merge_members
from service.people.roster.schemas import MatchesIn, MatchOut
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db

Resemblance = Callable[[MemberRow], str | None]


def name_key(name: str) -> str:
    """The same for "Lee, Ann" and "ann lee"."""
    return " ".join(sorted(re.findall(r"\w+", name.casefold())))


_RESEMBLANCES: tuple[Resemblance, ...] = (lambda member: member.email, lambda member: name_key(member.name))


def _has_joined(member: Member | MemberRow) -> bool:
    return member.role == "student" and member.joined and not member.dropped


def _self_made(member: Member | MemberRow) -> bool:
    return _has_joined(member) and not (member.on_roster or member.student_id)


def _listed(member: Member | MemberRow) -> bool:
    return member.role == "student" and not (member.dropped or _self_made(member))


def _waiting(member: Member | MemberRow) -> bool:
    return _listed(member) and not member.joined


def can_merge(joined: Member, listed: Member) -> bool:
    return _self_made(joined) and _waiting(listed)


def _grouped(members: Sequence[MemberRow], resemblance: Resemblance, paired: set[int]) -> dict[str, list[MemberRow]]:
    groups: dict[str, list[MemberRow]] = defaultdict(list)
    for member in members:
        if member.id not in paired and (key := resemblance(member)):
            groups[key].append(member)
    return groups


def alike_pairs(first: Sequence[MemberRow], second: Sequence[MemberRow]) -> list[tuple[MemberRow, MemberRow]]:
    """By email, then by name, where exactly one of each side is alike."""
    pairs: list[tuple[MemberRow, MemberRow]] = []
    for resemblance in _RESEMBLANCES:
        paired = {member.id for pair in pairs for member in pair}
        ours, theirs = _grouped(first, resemblance, paired), _grouped(second, resemblance, paired)
        pairs += [
            (group[0], theirs[key][0]) for key, group in ours.items() if len(group) == len(theirs.get(key, ())) == 1
        ]
    return pairs


def matchable(db: Db, actor: Member) -> tuple[list[MemberRow], list[MemberRow]]:
    """By name: those who have joined, and those on the roster. In each, the unmatched come first."""
    require(actor, "instructor")
    members = sorted(member_rows(db, actor.course_id), key=lambda member: member.name.casefold())
    joined, listed = filter(_has_joined, members), filter(_listed, members)
    return sorted(joined, key=_listed), sorted(listed, key=_has_joined)


def likely_matches(db: Db, actor: Member) -> list[MatchOut]:
    """Only suggestions: anyone can type any name and email."""
    joined, listed = matchable(db, actor)
    pairs = alike_pairs([*filter(_self_made, joined)], [*filter(_waiting, listed)])
    return [MatchOut.model_validate({"joined": joined, "listed": listed}) for joined, listed in pairs]


def _require_confirmation(joined: Member, listed: Member) -> None:
    """Where the match undoes one that was made before."""
    if listed.user:
        message = _(
            "%(listed)s already signs in as %(email)s. That account would lose this course to the one of %(joined)s.",
            listed=listed.name,
            email=listed.user.address or listed.user.name,
            joined=joined.name,
        )
        raise ConflictError(message, "despite_matched")
    if not _self_made(joined):
        message = _(
            "%(joined)s is on the roster already. Their account and their work would become those of %(listed)s.",
            joined=joined.name,
            listed=listed.name,
        )
        raise ConflictError(message, "despite_matched")


def _vacated_row(joined: Member, listed: Member) -> Member | None:
    """Two student IDs are two people, as when one used the other's link. The other stays on the roster."""
    if not (joined.student_id and listed.student_id):
        return None
    details = {name: getattr(joined, name) for name in ("name", "email", "student_id", "section", "on_roster")}
    return Member(course_id=joined.course_id, **details)


def confirm_matches(db: Db, actor: Member, request: MatchesIn) -> None:
    begin_change(db, actor)
    members = {member.id: member for member in db.scalars(select(Member).filter_by(course_id=actor.course_id))}
    if any(pair.joined == pair.listed for pair in request.pairs):
        raise ConflictError(_("Choose two different students."))
    try:
        # Popped, so that no member is named twice.
        pairs = [Pair(members.pop(pair.joined), members.pop(pair.listed)) for pair in request.pairs]
    except KeyError:
        raise not_found() from None
    for joined, listed in pairs:
        if not (_has_joined(joined) and _listed(listed)):
            raise ConflictError(_("Match a student who has joined to a student on the roster."))
        if listed.user and listed.user.from_lms:
            raise ConflictError(_("%(name)s signs in through an LMS. Merge them on the LMS tab.", name=listed.name))
        if not request.despite_matched:
            _require_confirmation(joined, listed)
    vacated = [row for pair in pairs if (row := _vacated_row(*pair))]
    # The row that has an account of its own stays, and takes the other account.
    pairs = [Pair(listed, joined) if listed.joined else Pair(joined, listed) for joined, listed in pairs]
    merge_members(db, actor.course, pairs, actor, despite_solutions=request.despite_solutions)
    db.flush()
    db.add_all(vacated)
