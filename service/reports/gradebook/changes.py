"""The audit log's entries that move a course grade and no mark: excuses, and changes of the weights."""

from sqlalchemy import select
from sqlalchemy.orm import aliased

from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.site import Db
from service.reports.gradebook.models import Excuse, Scheme
from service.reports.gradebook.schemas import ChangesOut
from service.sets.models import ProblemSet

MOST_SHOWN = 200


def grade_changes(db: Db, actor: Member) -> ChangesOut:
    author = aliased(Member)
    excuses = (
        select(Excuse.made_at, author.name.label("author"), Excuse.member_id, Member.name, Excuse.excused)
        .add_columns(Excuse.reason, ProblemSet.id.label("set_id"), ProblemSet.title.label("set_title"))
        .join_from(Excuse, Member, Member.id == Excuse.member_id)
        .join(ProblemSet, ProblemSet.id == Excuse.set_id)
        .outerjoin(author, author.id == Excuse.author_id)
        .where(in_care_of(actor))
        .order_by(Excuse.id.desc())
        .limit(MOST_SHOWN)
    )
    schemes = (
        select(Scheme.made_at, author.name.label("author"), Scheme.rules.label("scheme"))
        .outerjoin(author, author.id == Scheme.author_id)
        .where(Scheme.course_id == actor.course_id)
        .order_by(Scheme.id.desc())
        .limit(MOST_SHOWN)
    )
    return ChangesOut(excuses=db.execute(excuses).all(), schemes=db.execute(schemes).all())
