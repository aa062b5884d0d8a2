"""A set's times and limits as they apply to one student."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from problems import AnyProblem, UnreadableError
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _, language
from service.sets.models import Extension, ProblemSet

EXTENDED_TERMS = ("due_at", "closes_at", "extra_attempts", "extra_minutes")
"""The columns of an `Extension`."""


def last_moment(deadline: datetime) -> datetime:
    """A deadline's own minute is on time, so "due 23:59" takes work sent at 23:59:30."""
    return deadline + timedelta(minutes=1, microseconds=-1)


@dataclass(frozen=True, slots=True)
class Terms:
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None
    time_limit: timedelta | None = None
    attempts: int | None = None

    def not_yet_open(self, now: datetime) -> bool:
        return self.opens_at is not None and now < self.opens_at

    def closed(self, now: datetime) -> bool:
        if self.closes_at is None:
            return False
        # An exam's clock counts down to its close, so one begun within that minute would have no time at all.
        return now > (self.closes_at if self.time_limit else last_moment(self.closes_at))

    def deadline(self, started_at: datetime) -> datetime | None:
        """When an exam that began at `started_at` ends."""
        if self.time_limit is None:
            return None
        return min(filter(None, (started_at + self.time_limit, self.closes_at)))


def _later(common: datetime | None, *own: datetime | None) -> datetime | None:
    """An extension never takes time away, nor sets an end where the set has none."""
    return common and max(filter(None, (common, *own)))


def due_time(problem_set: ProblemSet, extended_to: datetime | None) -> datetime | None:
    return None if problem_set.is_exam else _later(problem_set.due_at, extended_to)


def terms_from(problem_set: ProblemSet, member: Member, extension: Extension | None) -> Terms:
    limit = timedelta(minutes=problem_set.time_limit_minutes) if problem_set.time_limit_minutes else None
    attempts = 1 if limit else problem_set.attempts
    if member.is_staff:
        # Staff try a set whenever they like.
        return Terms(time_limit=limit, attempts=attempts)
    closes_at, extra_time = problem_set.closes_at, timedelta()
    if extension:
        closes_at = _later(closes_at, extension.closes_at, extension.due_at)
        extra_time = timedelta(minutes=extension.extra_minutes)
        if attempts and not limit:
            attempts += extension.extra_attempts
    if limit:
        extra_time += limit * member.extra_time_percent / 100
        limit += extra_time
        closes_at = closes_at and closes_at + extra_time
    due_at = due_time(problem_set, extension.due_at if extension else None)
    return Terms(problem_set.opens_at, due_at, closes_at, limit, attempts)


def due_for(source: str, due_at: datetime | None) -> datetime | None:
    """Work on paper is never late: when it was typed in says nothing of when it was written."""
    return None if source == "paper" else due_at


def days_late(due_at: datetime | None, submitted_at: datetime, zone: ZoneInfo) -> int:
    """A new day begins each time the course's clocks pass the due time, be that 23, 24 or 25 hours later."""
    if due_at is None or submitted_at <= last_moment(due_at):
        return 0
    due_locally = last_moment(due_at).astimezone(zone)
    days = (submitted_at.astimezone(zone).date() - due_locally.date()).days
    return days + (submitted_at > (due_locally + timedelta(days=days)).astimezone(UTC))


def late_factor(problem_set: ProblemSet, due_at: datetime | None, submitted_at: datetime) -> float:
    """The share of its score that a submission keeps."""
    if due_at is None or submitted_at <= due_at:
        return 1
    days = days_late(due_at, submitted_at, problem_set.course.zone)
    charges = days if problem_set.late_penalty_per == "day" else min(days, 1)
    return max(0, 1 - charges * problem_set.late_penalty_percent / 100)


def choices_are_final(problem_set: ProblemSet) -> bool:
    """Among a few options, one who is told "wrong" and may choose again reaches the key knowing nothing."""
    return not (problem_set.retry_choices or problem_set.is_exam) and problem_set.show_marks == "at-once"


def settled_choices(
    problem_set: ProblemSet, problem: AnyProblem, submitted: Iterable[Mapping[str, str]]
) -> dict[str, str]:
    """The parts of a problem that a student may no longer change, each with the options that they chose."""
    if not choices_are_final(problem_set):
        return {}
    choices = [part for part in problem.parts.values() if part.choices]
    settled = {}
    for answers in submitted:
        for part in choices:
            with suppress(KeyError, UnreadableError):
                problem.read(part, answers[part.id])
                settled[part.id] = answers[part.id]
    return settled


def require_same_choices(problem: AnyProblem, settled: Mapping[str, str], answers: Mapping[str, str]) -> None:
    """`answers` holds no blanks. One that cannot be read earns nothing, so it passes."""
    for name in settled.keys() & answers.keys():
        part = problem.parts[name]
        with suppress(UnreadableError):
            if problem.read(part, answers[name]) != problem.read(part, settled[name]):
                message = _(
                    "A choice cannot be changed once it has been marked. For “%(part)s” you chose %(choice)s.",
                    part=part.spoken.render(language()),
                    choice=settled[name].upper(),
                )
                raise ConflictError(message, f"answers.{name}")
