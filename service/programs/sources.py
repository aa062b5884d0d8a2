"""The code that a class has submitted, for staff to read."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Response
from sqlalchemy import select

import problems
from service.attempts.models import Submission, Variant
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.site import Db
from service.platform.tables import download
from service.sets.models import ProblemSet


def _folder(member: Member) -> str:
    return re.sub(r"\W+", "_", f"{member.name[:60]} {(member.student_id or '')[:30]} {member.id}").strip("_")


def archive(db: Db, actor: Member, problem_set: ProblemSet) -> Response:
    """A file for each attempt, in a folder for each student."""
    questions = enumerate(problem_set.questions, 1)
    numbers = {q.id: number for number, q in questions if issubclass(problems.kind(q.kind), problems.ProgramProblem)}
    rows = db.execute(
        select(Member, Variant, Submission.attempt, Submission.answers)
        .join(Variant, Variant.member_id == Member.id)
        .join(Submission, Submission.variant_id == Variant.id)
        .where(Variant.question_id.in_(numbers), in_care_of(actor))
        .order_by(Variant.id, Submission.attempt)
        .execution_options(yield_per=50)
    )
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as files:
        for member, variant, attempt, answers in rows:
            sources = (variant.problem.displayed(answers[name]) for name in variant.problem.parts if name in answers)
            name = f"{_folder(member)}/problem{numbers[variant.question_id or 0]}_attempt{attempt}.py"
            files.writestr(name, "\n\n".join(sources))
    return download(content.getvalue(), problem_set.title, "zip", "application/zip")
