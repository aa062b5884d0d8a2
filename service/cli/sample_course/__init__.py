"""The sample course."""

import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta

from problems import Language, Text, kind
from service.cli.sample_course.classmates import Classmate, dispute_a_mark, enrol, simulate, walk_the_path
from service.people.accounts.actions import HASHER, account_named, create_user
from service.people.accounts.models import Rank, User
from service.people.accounts.schemas import NewAccount
from service.people.accounts.tokens import issue_token, token_holder
from service.people.courses.actions import create_course, join
from service.people.courses.schemas import CourseIn
from service.platform.site import Db
from service.sets.actions import create_set
from service.sets.ready_made import ready_made_set
from service.sets.schemas import QuestionIn, SetIn

_RANKS: Mapping[str, Rank] = {"instructor": "administrator", "student": "user"}
_NAMES = {"instructor": Text("Demo instructor", "演示教师"), "student": Text("Demo student", "演示学生")}
_TITLE = "RNN · LSTM · GRU"
"""A course has one title, and this one reads the same in both languages."""
_SETS = (
    ("forward", 7, 1),
    ("worked-example", 7, 0.25),
    ("rnn", 10, 0.85),
    ("gates", 21, 0.6),
    ("sizes", 28, 0.35),
    ("gradients", 35, 0.35),
    ("review", 38, 0.5),
    ("code", 42, 0.1),
    ("exam", 180, 0.5),
)
"""Ready-made sets, each with the days until it is due and the share of the class that has done it."""
_PRACTISED = ("concept-check", "gate-what-if")
"""Left out of the exam, which stays open for months: practice would withhold these kinds until it was handed in."""
_DONE_BY_THE_STUDENT, _DISPUTED = "rnn", "forward"
_WITH_HINTS = {"forward", "gradients"}


def _scheduled(details: SetIn, now: datetime, due_in_days: int) -> SetIn:
    due_at = (now + timedelta(days=due_in_days)).replace(hour=23, minute=59, second=0, microsecond=0)
    # Homework never closes here, so that the course still works when the demo is started again.
    solutions = "closed" if details.time_limit_minutes else "finished"
    questions = [each for each in details.questions if not (details.time_limit_minutes and each.kind in _PRACTISED)]
    changes = {"due_at": due_at, "show_solutions": solutions, "published": True, "questions": questions}
    return details.model_copy(update=changes)


def _own_equations(now: datetime) -> SetIn:
    """Worksheets from the gallery, on cells that no built-in kind asks about."""
    ready = kind("worksheet").starting_points()
    questions = [QuestionIn(kind="worksheet", options=ready[name]) for name in ("mgu", "attention")]
    details = SetIn(title={"en": "Beyond the LSTM", "zh": "LSTM 之外"}, questions=questions, hints="value")
    return _scheduled(details, now, 45)


def _draft(now: datetime) -> SetIn:
    """For the instructor to publish. Its answer is a photo, which no simulated student has."""
    details = SetIn(title={"en": "Show your working", "zh": "写出推导过程"}, questions=[QuestionIn(kind="upload")])
    return _scheduled(details, now, 49).model_copy(update={"published": False})


def _create_course(db: Db, teacher: User, student: User, *, language: Language) -> None:
    instructor = create_course(db, teacher, CourseIn(title=_TITLE))
    own = Classmate(join(db, student, instructor.course.join_code or ""), 0.55, language, slips_first=True)
    classmates = enrol(db, instructor.course, language)
    walk_the_path(db, [own, *classmates])
    for name, due_in_days, turnout in _SETS:
        details = ready_made_set(name, instructor.course)
        details.hints = "numbers" if name in _WITH_HINTS else details.hints
        problem_set = create_set(db, instructor, _scheduled(details, db.now, due_in_days))
        simulate(db, problem_set, classmates[: round(turnout * len(classmates))])
        if name == _DONE_BY_THE_STUDENT:
            simulate(db, problem_set, [own])
        if name == _DISPUTED:
            dispute_a_mark(db, problem_set, language)
    simulate(db, create_set(db, instructor, _own_equations(db.now)), classmates[:3])
    create_set(db, instructor, _draft(db.now))


def open_demo(db: Db, recorded: Mapping[str, str], language: Language = "en") -> dict[str, str]:
    """How to sign in: as `recorded`, unless that is lost or is of another database. The course is made only once."""
    if any(token_holder(db, recorded.get(f"{role}_token", ""), "api") for role in _RANKS):
        return dict(recorded)
    access: dict[str, str] = {}
    people, first_use = [], False
    for role, rank in _RANKS.items():
        email, password = f"{role}@example.edu", secrets.token_urlsafe(9)
        if user := account_named(db, email):
            user.password_hash = HASHER.hash(password)
        else:
            user = create_user(db, NewAccount(name=_NAMES[role].render(language), email=email, password=password), rank)
            first_use = True
        people.append(user)
        token = issue_token(db, user, "api", "Demo")
        access |= {f"{role}_email": email, f"{role}_password": password, f"{role}_token": token}
    if first_use:
        _create_course(db, *people, language=language)
    return access


def demo_accounts(db: Db, access: Mapping[str, str]) -> dict[str, int]:
    """By role, the id of each account that is still there."""
    found = {role: account_named(db, access[f"{role}_email"]) for role in _RANKS}
    return {role: user.id for role, user in found.items() if user}
