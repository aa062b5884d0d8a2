"""Simulated students, so that the staff's pages have something to show. Their work is marked like anyone's."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from random import Random
from typing import NamedTuple

from sqlalchemy import select

from problems import Language, Text
from service.attempts.actions import Marked, store
from service.attempts.drafts import keep_draft
from service.attempts.issuing import issue
from service.attempts.models import Sitting, Submission, Variant
from service.attempts.papers import Work, paper_of, variants_of
from service.cli.sample_course.answers import invent_answers, slip_at_the_end
from service.grading.corrections.models import Dispute
from service.learning.curriculum import all_stops
from service.learning.hints.taking import record_hint
from service.learning.models import PassedLevel
from service.people.accounts.models import User
from service.people.courses.models import Course, Member
from service.platform.site import Db
from service.sets.models import ProblemSet

_NAMES: Mapping[Language, Sequence[str]] = {
    "en": (
        *("Amara Okafor", "Chen Siyuan", "Diego Ramos", "Wang Yutong", "Elif Demir", "Li Haoran", "Hana Sato"),
        *("Zhang Xinyi", "Ivan Petrov", "Liu Zihan", "Leila Haddad", "Zhao Yiming", "Marta Nowak", "Huang Shiqi"),
        *("Noah Berg", "Zhou Junjie", "Priya Nair", "Wu Ruoxi", "Sam Taylor", "Xu Jiayi", "Tariq Aziz", "Sun Zixuan"),
        *("Zoe Martin", "Ma Tianyu"),
    ),
    "zh": (
        *("陈思远", "王雨桐", "李浩然", "张欣怡", "刘子涵", "赵一鸣", "黄诗琪", "周俊杰"),
        *("吴若曦", "徐嘉懿", "孙梓萱", "马天宇", "朱晓彤", "胡博文", "郭静怡", "何宇轩"),
        *("高雅婷", "林泽楷", "罗心悦", "郑凯文", "梁语嫣", "谢明哲", "宋可欣", "唐睿阳"),
    ),
}
_DISPUTE = Text(
    "I checked this twice and get the same value. Could you look again?", "这一步我算了两遍，结果都一样，能再看一下吗？"
)
_STILL_IN_THE_EXAM = 2


class Classmate(NamedTuple):
    member: Member
    skill: float
    """The chance of getting a problem right at the first attempt."""
    language: Language
    slips_first: bool = False
    """Begins with a mistake that has a name."""


def enrol(db: Db, course: Course, language: Language) -> list[Classmate]:
    """With accounts that nobody can sign in to."""
    chance = Random(0)  # noqa: S311 - the same class every time
    members = []
    for number, name in enumerate(_NAMES[language]):
        student_id = f"{2400 + number:06}"
        listed = {"student_id": student_id, "email": f"s{student_id}@example.edu", "section": "AB"[number // 2 % 2]}
        members.append(
            Member(course=course, user=User(name=name, created_at=db.now), name=name, on_roster=True, **listed)
        )
    members[1].extra_time_percent = 25
    db.add_all(members)
    db.flush()
    return [Classmate(member, chance.uniform(0.25, 0.95), language) for member in members]


def _submit(db: Db, work: Work, answers: Mapping[str, str]) -> float:
    result = work.variant.problem.grade(answers)
    store(db, work.paper, [Marked(work.variant, answers, result)], "student")
    return result.score


def _do_homework(db: Db, works: Sequence[Work], classmate: Classmate, chance: Random) -> None:
    for work in works:
        db.now += timedelta(minutes=chance.uniform(3, 15))
        problem = work.variant.problem
        furthest = work.paper.problem_set.furthest_hint if work.paper else 0
        if furthest and problem.hint_steps() and chance.random() > classmate.skill:
            part, steps = chance.choice(list(problem.hint_steps().items()))
            record_hint(work, part, min(chance.choice(steps), furthest))
        slip = slip_at_the_end(problem, chance) if classmate.slips_first and work is works[0] else None
        score = _submit(db, work, slip or invent_answers(problem, classmate.skill, classmate.language, chance))
        # A written answer's key is in English.
        is_written = any(part.rubric for part in problem.parts.values())
        if score < 1 and not is_written and chance.random() < classmate.skill / 2:
            db.now += timedelta(minutes=chance.uniform(2, 8))
            _submit(db, work, problem.key())


def _sit_exam(db: Db, works: Sequence[Work], sitting: Sitting, classmate: Classmate, chance: Random) -> None:
    db.now += timedelta(minutes=chance.uniform(30, 55))
    for work in works:
        _submit(db, work, invent_answers(work.variant.problem, classmate.skill, classmate.language, chance))
    sitting.finished_at = db.now


def simulate(db: Db, problem_set: ProblemSet, classmates: Sequence[Classmate]) -> None:
    """Have them do the set over the past few days."""
    now, chance = db.now, Random(problem_set.title)  # noqa: S311 - as above
    for number, classmate in enumerate(classmates):
        paper = paper_of(db, classmate.member, problem_set)
        sitting = issue(db, paper)
        works = [Work(classmate.member, variant, paper) for variant in variants_of(db, sitting)]
        still_at_it = problem_set.is_exam and number < _STILL_IN_THE_EXAM
        db.now = now - timedelta(hours=chance.uniform(0.1, 0.3) if still_at_it else chance.uniform(4, 96))
        if not problem_set.is_exam:
            _do_homework(db, works, classmate, chance)
            continue
        sitting.started_at, sitting.deadline = db.now, paper.terms.deadline(db.now)
        if still_at_it:
            keep_draft(works[0].variant, works[0].variant.problem.key())
        else:
            _sit_exam(db, works, sitting, classmate, chance)
    db.now = now


def walk_the_path(db: Db, classmates: Sequence[Classmate]) -> None:
    """The abler have come further."""
    levels = [(stop.id, level) for stop in all_stops().values() for level in stop.route]
    db.add_all(
        PassedLevel(member_id=each.member.id, stop=stop, level=level, passed_at=db.now)
        for each in classmates
        for stop, level in levels[: round(each.skill**3 * len(levels))]
    )


def dispute_a_mark(db: Db, problem_set: ProblemSet, language: Language) -> None:
    """The first wrong part of anyone who left it at that."""
    submissions = select(Submission).join(Submission.variant).join(Variant.sitting).filter_by(problem_set=problem_set)
    last_tries = {each.variant_id: each for each in db.scalars(submissions.order_by(Submission.id))}.values()
    wrong = [(each, part) for each in last_tries for part, mark in each.marks.items() if mark["status"] == "wrong"]
    for submission, part in wrong[:1]:
        about = {"variant_id": submission.variant_id, "submission_id": submission.id, "part": part}
        db.add(Dispute(**about, message=_DISPUTE.render(language), created_at=db.now))
