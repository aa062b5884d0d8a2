"""The students behind one mistake in one set."""

from itertools import groupby

from sqlalchemy import select

from service.attempts.models import Variant
from service.learning.mistakes import find_mistake
from service.people.courses.access import in_care_of, or_not_found
from service.people.courses.models import Member
from service.platform.i18n import language
from service.platform.site import Db
from service.reports.insight.models import Digest
from service.reports.insight.refreshing import catch_up_on_set
from service.reports.insight.report import load_problems
from service.reports.insight.schemas import MadeIn, Maker, MakersOut
from service.sets.models import ProblemSet


def makers_of(db: Db, actor: Member, problem_set: ProblemSet, mistake: str, section: str = "") -> MakersOut:
    """The same students that the set's report counts for it."""
    students = in_care_of(actor) & ~Member.dropped
    catch_up_on_set(db, problem_set)
    titles = {question.id: question.numbered_heading for question in problem_set.questions}
    found = db.execute(
        select(Member.id, Member.name, Member.section, Variant.question_id, Variant.id.label("problem"))
        .add_columns(Digest.mistakes)
        .join_from(Variant, Digest)
        .join(Variant.member)
        .where(Variant.question_id.in_(titles), Digest.mistakes.contains(mistake, autoescape=True))
        .where(students & (Member.section == section) if section else students)
        .order_by(Member.name, Member.id, Variant.id)
    )
    rows = [row for row in found if mistake in row.mistakes.splitlines()]
    known = or_not_found(find_mistake(mistake, load_problems(db, [row.problem for row in rows[:1]]).values()))
    return MakersOut(
        id=mistake,
        name=known.name.render(language()),
        advice=known.feedback.render(language()),
        students=[
            Maker(
                id=member_id,
                name=name,
                section=their_section,
                problems=[
                    MadeIn(id=row.problem, question=row.question_id, title=titles[row.question_id]) for row in own
                ],
            )
            for (member_id, name, their_section), own in groupby(rows, lambda row: row[:3])
        ],
    )
