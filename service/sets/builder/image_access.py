"""Who may see an image: a course's staff, and a student who is being shown a text that holds it."""

from sqlalchemy import Text, cast, exists, select

from service.attempts.models import Sitting, Variant
from service.attempts.papers import paper_of
from service.attempts.views import paper_view
from service.people.accounts.models import User
from service.people.courses.access import not_found
from service.people.courses.models import Member
from service.platform.site import Db
from service.sets.models import Image, ProblemSet

_WRITTEN_BY_STAFF = {"instructions": True, "problems": {"__all__": {"statement", "parts", "solution"}}}


def _is_shown_to(db: Db, student: Member, name: str) -> bool:
    theirs = exists().where(
        Variant.sitting_id == Sitting.id,
        Sitting.set_id == ProblemSet.id,
        Variant.member_id == student.id,
        cast(Variant.given, Text).contains(name),
    )
    holds_it = theirs | ProblemSet.instructions_en.contains(name) | ProblemSet.instructions_zh.contains(name)
    sets = db.scalars(select(ProblemSet).filter_by(course_id=student.course_id, published=True).where(holds_it))
    papers = (paper_view(db, paper_of(db, student, problem_set)) for problem_set in sets.all())
    return any(name in paper.model_dump_json(include=_WRITTEN_BY_STAFF) for paper in papers)  # type: ignore[arg-type]


def find_image(db: Db, user: User, name: str) -> Image:
    held = select(Member, Image).join(Image, Image.course_id == Member.course_id)
    for member, image in db.execute(held.where(Image.name == name, Member.user_id == user.id, ~Member.dropped)).all():
        if member.is_staff or _is_shown_to(db, member, name):
            found: Image = image
            return found
    raise not_found()
