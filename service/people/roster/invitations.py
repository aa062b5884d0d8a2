"""One-time links to a course.

A link hands over one membership and never an account, so what staff can do with it stays inside their own course.
"""

from collections.abc import Sequence

from sqlalchemy import Select, select

from service.attempts.changes import SolutionsShownError
from service.people.accounts import links
from service.people.accounts.actions import require_not_from_lms, save_user, unsaved_user
from service.people.accounts.models import Delivery, Link, User
from service.people.accounts.schemas import NewAccount
from service.people.courses.access import require
from service.people.courses.actions import lock_people
from service.people.courses.models import Member
from service.people.roster import members
from service.people.roster.duplicates import can_merge, name_key
from service.people.roster.merging import Pair, merge_members
from service.people.roster.schemas import MailIn, MailOut
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db


def _require_transferable(member: Member) -> None:
    if member.dropped:
        raise ConflictError(_("This person is dropped from the course. Restore them first."))
    if member.user:
        if member.user.disabled:
            raise ConflictError(_("This account is disabled. Ask the site's administrator."))
        require_not_from_lms(member.user)


def _unexpired_links(db: Db, course_id: int) -> Select[int | None]:
    """The members that have one. It lasts only while its maker, who may have kept a copy, teaches the course.

    One that was mailed also ends when the address is corrected, since it went to someone else.
    """
    made_by_staff = Link.issuer_id.in_(members.instructors_of(course_id))
    listed = select(Member.email).where(Member.id == Link.member_id).correlate(Link).scalar_subquery()
    in_right_hands = Link.mailed_to.is_(None) | (Link.mailed_to == listed)
    return select(Link.member_id).where(
        Link.member_id.is_not(None), Link.expires_at > db.now, made_by_staff, in_right_hands
    )


def _live_links(db: Db, course_id: int) -> Select[int | None]:
    return _unexpired_links(db, course_id).where(Link.delivery.is_distinct_from("failed"))


def is_live(db: Db, link: Link, member: Member) -> bool:
    return db.scalar(_live_links(db, member.course_id).where(Link.id == link.id)) is not None


def deliveries(db: Db, course_id: int) -> dict[int | None, Delivery | None]:
    """By member, how the mail with their link has fared."""
    mailed = _unexpired_links(db, course_id).add_columns(Link.delivery).where(Link.delivery.is_not(None))
    return {row[0]: row[1] for row in db.execute(mailed)}


def invite(db: Db, actor: Member, member: Member) -> links.Issued:
    members.begin_change(db, actor, member)
    _require_transferable(member)
    lifetime = links.RESET_LIFETIME if member.joined else links.INVITATION_LIFETIME
    return links.issue_links(db, actor.user, "member_id", [member.id], lifetime)[0]


def _uninvited(db: Db, actor: Member, *, renew: bool) -> Sequence[Member]:
    """Students who have not joined. Unless `renew`, links that were already given out keep working."""
    query = select(Member).filter_by(course_id=actor.course_id, role="student").where(members.SHOWN["waiting"])
    if not renew:
        query = query.where(Member.id.not_in(_live_links(db, actor.course_id)))
    students = db.scalars(query.order_by(Member.section, Member.name, Member.id)).all()
    if not students:
        raise ConflictError(_("Every student has joined or already has a link. For new ones, choose to replace them."))
    return students


def _invite_all(db: Db, actor: Member, students: Sequence[Member]) -> list[links.Issued]:
    return links.issue_links(db, actor.user, "member_id", [each.id for each in students], links.INVITATION_LIFETIME)


def invite_class(db: Db, actor: Member, *, renew: bool) -> list[tuple[Member, links.Issued]]:
    members.begin_change(db, actor)
    students = _uninvited(db, actor, renew=renew)
    return list(zip(students, _invite_all(db, actor, students), strict=True))


def mail_invitations(db: Db, actor: Member, request: MailIn) -> MailOut:
    """Only to addresses that staff entered: one that a member typed proves nothing."""
    require(actor, "instructor")
    links.require_mail(db)

    def wanted() -> tuple[int, list[Member]]:
        one = request.member_id
        people = [members.find_person(db, actor, one)] if one else _uninvited(db, actor, renew=request.renew)
        if not (listed := [each for each in people if each.email and each.on_roster]):
            raise ConflictError(_("Mail goes only to an address that staff have entered, and there is none."))
        return len(people), listed

    # Counting commits, so it comes before the lock, under which the people are read again.
    links.MAILS_BY_ONE_ACCOUNT.spend(db, actor.user_id, len(wanted()[1]))
    members.begin_change(db, actor)
    count, people = wanted()
    issued = [invite(db, actor, people[0])] if request.member_id else _invite_all(db, actor, people)
    links.mail_links(db, {link: each.email or "" for link, each in zip(issued, people, strict=True)})
    return MailOut(queued=len(people), without_address=count - len(people))


def find_invitation(db: Db, secret: str) -> tuple[Link, Member]:
    link = links.find_link(db, secret, "member_id")
    member = db.get(Member, link.member_id)
    if member is None or not is_live(db, link, member):
        raise links.spent_link()
    return link, member


def _vacate(db: Db, member: Member) -> None:
    """If this was the last holder's only course, their address comes free: that is how a lost password is replaced."""
    holder_id, member.user = member.user_id, None
    members.remove_idle_account(db, holder_id)


def _merge(db: Db, pair: Pair) -> None:
    try:
        merge_members(db, pair.kept.course, [pair], None)
    except SolutionsShownError:
        message = _(
            "This link would give you more time or attempts on work whose solutions you were shown. "
            "Ask your instructor to match you to the roster. You can go on using the course meanwhile."
        )
        raise ConflictError(message) from None


def _require_claim(db: Db, member: Member, user: User) -> None:
    """A link may have been forwarded, so unless it is plainly this person's and holds nothing, they must say so."""
    alike = name_key(user.name) == name_key(member.name) or (member.email and member.email == user.address)
    if not alike or member.joined or members.holds_work(db, member):
        message = _(
            "This link is for %(name)s, and takes over their membership and their work. Confirm that this is you.",
            name=member.name,
        )
        raise ConflictError(message, "confirm")


def accept(db: Db, secret: str, who: User | NewAccount, *, confirmed: bool) -> Member:
    link, member = find_invitation(db, secret)
    user = who if isinstance(who, User) else unsaved_user(db, who)
    require_not_from_lms(user)
    lock_people(db, member.course)
    links.use_link(db, link)
    db.refresh(member)
    _require_transferable(member)
    same_account = select(Member).filter_by(course_id=member.course_id, user_id=user.id)
    own = db.scalar(same_account) if isinstance(who, User) else None
    if own is member:
        return member
    if own and not can_merge(own, member):
        raise ConflictError(_("Your account is already another member of this course. The link is still unused."))
    if own and members.holds_work(db, own) and members.holds_work(db, member):
        message = _(
            "You have work in this course, and so has %(name)s. "
            "If that is you, ask your instructor to match you to the roster.",
            name=member.name,
        )
        raise ConflictError(message)
    if not confirmed:
        _require_claim(db, member, user)
    if own:
        _merge(db, Pair(own, member))
    else:
        _vacate(db, member)
        member.user = save_user(db, user)
    return own or member
