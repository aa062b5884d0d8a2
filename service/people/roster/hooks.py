"""The job that mails an invitation, to a course or to a rank."""

from datetime import timedelta

from sqlalchemy import select, update

from problems import Language, Text
from service.people.accounts import links, mail
from service.people.accounts.models import Link, User
from service.people.accounts.tokens import digest
from service.people.courses.models import Member
from service.people.roster.invitations import is_live
from service.platform.jobs.models import Job
from service.platform.jobs.queue import task
from service.platform.site import Db

_MOST_TRIES = 30
"""About a day."""

_SUBJECT = Text("Invitation to {0}", "邀请你加入 {0}")
_BODY = Text(
    "Hello {name},\n\n{issuer} invites you to {destination}. Open this link by {end}:\n\n{link}\n\n"
    "It works once, and is for you alone. Do not pass it on: whoever uses it joins as you.\n",
    "{name}，你好：\n\n{issuer} 邀请你加入 {destination}。请在 {end} 之前打开下面的链接：\n\n{link}\n\n"
    "链接只能使用一次，且仅供你本人使用。请勿转发：使用它的人会取得你的身份。\n",
)


def _letter(db: Db, link: Link, member: Member | None, secret: str, first: Language) -> mail.Letter:
    """In both languages, the sender's first, since nobody knows the reader's yet."""
    destination = member.course.title if member else "Gatework"
    facts = {
        "name": member.name if member else link.invitee,
        "issuer": db.get_one(User, link.issuer_id).name,
        "destination": destination,
        "end": f"{link.expires_at.astimezone(member.course.zone) if member else link.expires_at:%Y-%m-%d %H:%M %Z}",
        "link": mail.link_to(db.site.settings, f"{'invitation' if member else 'welcome'}/{secret}"),
    }
    order: tuple[Language, Language] = ("zh", "en") if first == "zh" else ("en", "zh")
    body = "\n\n".join(_BODY.render(each).format(**facts) for each in order)
    return mail.Letter(_SUBJECT.render(first).format(destination), body)


@task(links.MAIL_TASK)
def mail_invitation(db: Db, job: Job) -> timedelta | None:
    """Each try gives the link a new secret, so that the queue never holds one. A link that has ended is not sent."""
    waiting = select(Link).filter_by(id=job.arguments["link"], delivery="waiting").where(Link.expires_at > db.now)
    link = db.scalar(waiting.with_for_update())
    if link is None or link.mailed_to is None:
        return None
    member = db.get(Member, link.member_id) if link.member_id else None
    if member and not is_live(db, link, member):
        db.delete(link)
        return None
    secret = links.new_link_secret()
    link.digest, letter = digest(secret), _letter(db, link, member, secret, job.arguments["language"])
    db.commit()
    outcome = mail.send(db.site.settings, link.mailed_to, letter)
    if outcome == "later" and job.tries < _MOST_TRIES:
        return mail.next_try(job)
    db.execute(update(Link).filter_by(digest=link.digest).values(delivery="sent" if outcome == "sent" else "failed"))
    return None
