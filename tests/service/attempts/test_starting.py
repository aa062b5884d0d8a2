"""A start reads its set once, and must still miss no edit that comes before its sitting is stored."""

from datetime import timedelta

from service.attempts.exams import start_clock
from service.attempts.papers import find_paper
from service.people.accounts.models import User
from service.people.courses.models import Member
from service.sets.builder.revising import revising
from service.sets.models import ProblemSet


def test_time_that_is_granted_in_mid_start_is_on_the_clock(school):
    student, exam = school.student(), school.problem_set(time_limit_minutes=10)
    with school.site.transaction() as db:
        paper = find_paper(db, db.get_one(User, student.user_id), exam)
        with school.site.transaction() as staff:
            actor, member = (staff.get_one(Member, each.member_id) for each in (school.instructor, student))
            with revising(staff, actor, staff.get_one(ProblemSet, exam), student=member):
                member.extra_time_percent = 50
        start_clock(db, paper)
    assert paper.sitting.deadline - paper.sitting.started_at == timedelta(minutes=15)
