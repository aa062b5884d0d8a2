import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from service.people.courses.models import Course
from service.sets.models import ProblemSet
from service.sets.terms import Terms, days_late, late_factor

NEW_YORK = ZoneInfo("America/New_York")


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=NEW_YORK).astimezone(UTC)


@pytest.mark.parametrize(
    ("due", "sent", "kept"),
    [
        ("2027-11-06 20:00", "2027-11-07 19:30", 0.9),
        ("2027-11-06 20:00", "2027-11-07 20:00:59", 0.9),
        ("2027-11-06 20:00", "2027-11-07 20:01", 0.8),
        ("2027-03-13 20:00", "2027-03-14 20:30", 0.8),
        ("2027-06-01 23:59", "2027-06-01 23:59:59.9", 1),
        ("2027-06-01 23:59", "2027-06-02 00:00", 0.9),
    ],
)
def test_late_days_follow_the_courses_clocks(due, sent, kept):
    problem_set = ProblemSet(course=Course(time_zone=NEW_YORK.key), late_penalty_percent=10, late_penalty_per="day")
    assert late_factor(problem_set, local(due), local(sent)) == pytest.approx(kept)
    problem_set.late_penalty_per = "once"
    assert late_factor(problem_set, local(due), local(sent)) == pytest.approx(max(kept, 0.9))


@pytest.mark.parametrize(
    ("zone", "change"),
    [("America/New_York", "2027-11-07"), ("America/Santiago", "2027-09-05"), ("Australia/Lord_Howe", "2027-04-04")],
)
def test_across_a_change_of_the_clocks_lateness_grows_by_one_at_the_due_time_of_day(zone, change):
    zone, chance = ZoneInfo(zone), random.Random(1)
    for _ in range(30):
        due = datetime.fromisoformat(change).replace(tzinfo=UTC) + timedelta(minutes=30 * chance.randint(-100, 20))
        moments = [due + timedelta(minutes=30 * step + 1) for step in range(-1, 200)]
        counts = [days_late(due, moment, zone) for moment in moments]
        assert counts == sorted(counts)
        assert set(counts) == set(range(counts[-1] + 1))
        last_day_begins = moments[counts.index(counts[-1])] - timedelta(minutes=1)
        assert last_day_begins.astimezone(zone).time() == due.astimezone(zone).time()


def test_homework_closes_after_its_own_minute_and_an_exam_on_the_dot():
    close = local("2027-06-01 23:59")
    assert not Terms(closes_at=close).closed(close + timedelta(seconds=59))
    assert Terms(closes_at=close).closed(close + timedelta(seconds=60))
    assert Terms(closes_at=close, time_limit=timedelta(hours=1)).closed(close + timedelta(seconds=1))
