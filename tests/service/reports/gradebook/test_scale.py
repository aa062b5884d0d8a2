from datetime import timedelta

from sqlalchemy import update

from benchmarks.population import populate
from service.people.accounts.models import User
from service.sets.models import ProblemSet
from tests.school import Person, password_hash


def queries(school, students, sets, kinds):
    course = populate(school.site, students, sets, kinds)
    with school.site.transaction() as db:
        db.execute(update(User).values(password_hash=password_hash()))
        db.execute(update(ProblemSet).values(closes_at=db.now - timedelta(minutes=1)))
        teacher = Person(school.app, db.get(User, course.instructor_user_id), course.instructor_token)
        student = Person(school.app, db.get(User, course.student_user_id), course.student_token)
    book, one_set = f"/courses/{course.course_id}/gradebook", f"/sets/{course.set_ids[0]}"
    paths = [book, f"{book}.csv", f"{book}/canvas", f"{book}/students/{course.student_ids[0]}"]
    paths += [f"{one_set}/{page}" for page in ("scores", "insight", "lookalikes")]
    visits = [*((teacher.pages, path) for path in paths), (student.pages, f"/courses/{course.course_id}/mistakes")]
    counts = []
    for pages, path in visits:
        with school.counting_queries() as statements:
            pages.get(path)
        counts.append(len(statements))
    return counts


def test_each_page_makes_a_fixed_number_of_queries(school):
    few = queries(school, 2, 1, ["lstm-forward", "concept-check"])
    many = queries(school, 30, 4, ["lstm-forward", "gru-forward", "concept-check", "number"])
    # A student who has made a named mistake costs one more, for the worksheets that practise it.
    assert many in (few, [*few[:-1], few[-1] + 1])
    assert max(many) <= 15
