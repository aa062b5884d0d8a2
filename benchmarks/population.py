"""A large course, stored in seconds: rows are inserted in bulk from a pool of sheets that were really marked."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import cycle
from typing import NamedTuple

from sqlalchemy import insert, select

import problems
from problems import AnyProblem
from service.attempts.grading import fingerprint, question_identity
from service.attempts.models import Sitting, Submission, Variant
from service.attempts.scoring import rescore
from service.grading.review.models import WrittenAnswer
from service.people.accounts.models import User
from service.people.accounts.tokens import issue_token
from service.people.courses.actions import create_course
from service.people.courses.models import Member
from service.people.courses.schemas import CourseIn
from service.platform.db import Base, Json
from service.platform.site import Db, Site
from service.reports.insight.digests import Attempt, digest
from service.reports.insight.models import Digest
from service.sets.actions import create_set
from service.sets.models import ProblemSet, Question
from service.sets.schemas import QuestionIn, SetIn
from tests.school import password_hash

KINDS = ("lstm-forward", "gru-forward", "lstm-backward", "concept-check", "number")
_SECTION_SIZE = 40
_ABSENT, _RETRYING = 0.05, 0.5


@dataclass(frozen=True)
class Population:
    course_id: int
    set_ids: list[int]
    student_ids: list[int]
    """Of their places. Only the first has an account."""
    instructor_token: str
    student_token: str
    instructor_user_id: int
    student_user_id: int


class _Worked(NamedTuple):
    """The rows of one variant and the work on it, all but their ids."""

    variant: Json
    submissions: list[Json]
    digest: Json
    written: list[list[Json]]
    """For each submission, its rows in the marking queue."""


def honest_sheet(problem: AnyProblem, rng: random.Random) -> dict[str, str]:
    """Right; with a known mistake; with some numbers astray; or wrong in one of the kind's own ways."""
    sheet, keys, luck = problem.key(), problem.numeric_keys(), rng.random()
    mistakes = sorted({mistake.id for part in keys.values() for key in part for mistake, _value in key.mistakes})
    if luck < 0.5:
        return sheet
    if luck < 0.75 and mistakes:
        made = rng.choice(mistakes)
        for name, part in keys.items():
            slips = [next((value for mistake, value in key.mistakes if mistake.id == made), key.value) for key in part]
            sheet[name] = ", ".join(f"{value:f}" for value in slips)
        return sheet
    if luck < 0.9 and keys:
        for name in list(keys)[rng.randrange(len(keys)) :]:
            sheet[name] = ", ".join(f"{float(key.value) * rng.uniform(0.6, 1.4):.4f}" for key in keys[name])
        return sheet
    if written := [name for name, part in problem.parts.items() if part.rubric]:
        return {name: " ".join(rng.sample(words := sheet[name].split(), len(words) // 2 + 1)) for name in written}
    return dict(rng.choice(problem.samples().wrong))


def _work(problem: AnyProblem, rng: random.Random) -> _Worked:
    sheets = [honest_sheet(problem, rng)]
    if sheets[0] != problem.key() and rng.random() < _RETRYING:
        sheets.append(problem.key())
    submissions = []
    for attempt, answers in enumerate(sheets, 1):
        marked = Submission(attempt=attempt, source="student", answers=answers)
        marked.take_marks(problem.grade(answers))
        submissions.append({name: value for name, value in vars(marked).items() if name[0] != "_"})
    attempts = [Attempt(each["answers"], each["marks"]) for each in submissions]
    variant = {**problem.to_json(), "draft": sheets[-1], "draft_version": len(sheets)}
    written = [
        [
            {
                "part": part,
                "question": question_identity(problem, part),
                "fingerprint": fingerprint(problem, part, text),
            }
            for part, text in answers.items()
            if problem.parts[part].rubric
        ]
        for answers in sheets
    ]
    return _Worked(variant, submissions, digest(problem, attempts) | {"version": len(sheets)}, written)


def _pool(question: Question, size: int, rng: random.Random) -> list[_Worked]:
    """The weakest first."""
    drawn = problems.generate(question.kind, rng.getrandbits(64), size, question.options)
    return sorted((_work(problem, rng) for problem in drawn), key=lambda worked: worked.digest["score"])


def _insert(db: Db, table: type[Base], rows: Sequence[Json]) -> None:
    if rows:
        db.connection().execute(insert(table), rows)


def _submit(db: Db, question: Question, works: Mapping[int, _Worked]) -> None:
    sent = {"submitted_at": db.now - timedelta(hours=1)}
    tries = [{"variant_id": id_, **sent, **each} for id_, work in works.items() for each in work.submissions]
    _insert(db, Submission, tries)
    _insert(db, Digest, [{"variant_id": id_, **work.digest} for id_, work in works.items()])
    stored = select(Submission.id, Submission.variant_id, Submission.attempt).join(Submission.variant)
    queued = [
        {"submission_id": id_, "course_id": question.problem_set.course_id, **row}
        for id_, variant, attempt in db.execute(stored.filter_by(question_id=question.id))
        if variant in works
        for row in works[variant].written[attempt - 1]
    ]
    _insert(db, WrittenAnswer, queued)


def _fill(db: Db, problem_set: ProblemSet, ability: Mapping[int, float], pools: Sequence[list[_Worked]]) -> None:
    """An exam has just been started: its answers are saved, and not yet submitted."""
    rng = random.Random(problem_set.id)
    present = [member for place, member in enumerate(ability) if not place or rng.random() > _ABSENT]
    sitting: Json = {"assignment_id": problem_set.id}
    if problem_set.is_exam:
        sitting |= {"started_at": db.now, "deadline": db.now + timedelta(minutes=problem_set.time_limit_minutes)}
    _insert(db, Sitting, [sitting | {"member_id": member} for member in present])
    sittings = dict(db.execute(select(Sitting.member_id, Sitting.id).filter_by(set_id=problem_set.id)).all())
    for question, pool in zip(problem_set.questions, pools, strict=True):
        ranked = sorted(present, key=lambda member: ability[member] + rng.gauss(0, 1))
        dealt = {member: pool[place * len(pool) // len(ranked)] for place, member in enumerate(ranked)}
        owners = ({"member_id": each, "sitting_id": sittings[each], "question_id": question.id} for each in present)
        _insert(db, Variant, [owner | dealt[owner["member_id"]].variant for owner in owners])
        if not problem_set.is_exam:
            issued = db.execute(select(Variant.id, Variant.member_id).filter_by(question_id=question.id))
            _submit(db, question, {variant: dealt[member] for variant, member in issued if member in dealt})
    rescore(db, problem_set, db.scalars(select(Sitting).filter_by(set_id=problem_set.id)).all(), None)


def add_class(db: Db, sets: Sequence[ProblemSet], students: int, distinct: int) -> list[int]:
    """More students in the sets' course, with their work on those sets. Returns the ids of their places."""
    rng, course_id = random.Random(students), sets[0].course_id
    enrolled = select(Member.id).filter_by(course_id=course_id, role="student").order_by("id")
    before = len(db.scalars(enrolled).all())
    places = [
        {
            "course_id": course_id,
            "name": f"{rng.choice(('Student', '学生'))} {rng.getrandbits(24):06x}",
            "email": f"s{number}@example.edu",
            "student_id": f"{number:08}",
            "section": f"Section {number // _SECTION_SIZE + 1:02}",
        }
        for number in range(before, before + students)
    ]
    _insert(db, Member, places)
    ability = {member: rng.gauss(0, 1) for member in db.scalars(enrolled.offset(before))}
    asked = {str((each.kind, each.options)): each for problem_set in sets for each in problem_set.questions}
    pools = {name: _pool(question, distinct, rng) for name, question in asked.items()}
    for problem_set in sets:
        _fill(db, problem_set, ability, [pools[str((each.kind, each.options))] for each in problem_set.questions])
    return list(ability)


def add_sets(db: Db, actor: Member, count: int, kinds: Sequence[str] = KINDS) -> list[ProblemSet]:
    """Each has one problem of each kind."""
    questions = [QuestionIn(kind=kind, points=points) for kind, points in zip(kinds, cycle((10, 5, 2)))]
    weeks = range(1, count + 1)
    return [create_set(db, actor, SetIn(title=f"Week {week}", questions=questions, published=True)) for week in weeks]


def populate(
    site: Site, students: int, sets: int = 10, kinds: Sequence[str] = KINDS, distinct: int | None = None
) -> Population:
    """A new course. Each kind has `distinct` marked variants: by default, one a student."""
    with site.transaction() as db:
        tag = len(db.scalars(select(User.id)).all())
        teacher = User(name="Instructor", email=f"instructor{tag}@example.edu", rank="instructor", created_at=db.now)
        learner = User(name="Student", email=f"student{tag}@example.edu", rank="user", created_at=db.now)
        teacher.password_hash = password_hash()
        tokens = issue_token(db, teacher, "api"), issue_token(db, learner, "api")
        actor = create_course(db, teacher, CourseIn(title="Recurrent networks"))
        db.flush()
        made = add_sets(db, actor, sets, kinds)
        members = add_class(db, made, students, distinct or students)
        db.get_one(Member, members[0]).user_id = learner.id
        return Population(actor.course_id, [each.id for each in made], members, *tokens, teacher.id, learner.id)
