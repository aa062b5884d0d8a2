"""Simulated students sit an instructor's own calculation before real ones do."""

from functools import lru_cache

import orjson

import problems
from service.platform.i18n import language
from service.sets.models import Question
from service.sets.schemas import FindingOut, QuestionIn


@lru_cache(maxsize=256)
def _trial(kind: str, options: bytes, convention: problems.Convention) -> problems.TrialReport | None:
    return problems.trial(kind, orjson.loads(options), convention)


def _trial_of(question: Question | QuestionIn, convention: problems.Convention) -> problems.TrialReport | None:
    """None unless an instructor wrote its steps. It can take a second, so do it before the first write."""
    if problems.kind(question.kind).topic != "own":
        return None
    return _trial(question.kind, orjson.dumps(question.options), convention)


def findings_on(question: Question | QuestionIn, convention: problems.Convention) -> list[FindingOut]:
    report = _trial_of(question, convention)
    return [FindingOut(ok=each.ok, text=each.text.render(language())) for each in report.findings] if report else []


def unfairly_marked(questions: list[Question] | list[QuestionIn], convention: problems.Convention) -> list[int]:
    """The numbers of the problems in which honest work fails, or a slip costs more than once."""
    reports = (_trial_of(question, convention) for question in questions)
    return [number for number, report in enumerate(reports, 1) if report and not report.passed]
