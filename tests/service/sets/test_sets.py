from service.sets.actions import describe_set
from service.sets.models import ProblemSet
from service.sets.schemas import SetIn
from tests.school import NUMBER


def test_a_set_is_described_as_it_was_made(school, clock):
    rules = {"due_at": clock.after(days=1), "attempts": 3, "show_marks": "finished", "show_feedback": "never"}
    set_id = school.problem_set(NUMBER, {"kind": "choice", "points": 2.5}, **rules)
    with school.site.transaction() as db:
        described = describe_set(db.get_one(ProblemSet, set_id))
    questions = [NUMBER, {"kind": "choice", "points": 2.5}]
    assert described == SetIn(title="Week 1", published=True, questions=questions, retry_choices=True, **rules)
