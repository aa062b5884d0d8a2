"""What the client is told of a run."""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from problems import AnyProblem, Mark, ProgramProblem
from service.attempts.actions import attempts_left
from service.attempts.papers import Work
from service.attempts.release import EVERYTHING
from service.attempts.schemas import MarkOut
from service.attempts.verdicts import verdict
from service.attempts.views import latest_submission_view, mark_view
from service.platform.i18n import _, language
from service.platform.site import Db
from service.platform.web.templating import percent
from service.programs.models import Run
from service.programs.schemas import RunOut


def _view(sentences: list[str], parts: Mapping[str, MarkOut], score: float | None = None) -> RunOut:
    message, lines = ("" if language() == "zh" else " ").join(sentences), []
    for name, mark in parts.items():
        lines.append(f"{name}: {_(verdict(mark.status, mark.credit))}")
        lines += [indent(mark.feedback, "    ")] if mark.feedback else []
    return RunOut(message=message, score=score, parts=dict(parts), text="\n".join([*lines, message]))


def _marks(problem: AnyProblem, marks: Mapping[str, Mark]) -> dict[str, MarkOut]:
    return {name: mark_view(problem.parts[name], mark, EVERYTHING, language()) for name, mark in marks.items()}


def waiting(run: Run) -> RunOut:
    message = _("Your outputs have arrived, and are being marked. The result will be on the problem's page.")
    if run.purpose == "check":
        message = _("Your outputs are waiting to be checked. Try again in a moment.")
    if run.state == "refused":
        message = _("The set changed while your outputs waited, and did not take them. No attempt was used.")
    return RunOut(id=run.id, state=run.state, message=message, text=message)


def checked(problem: AnyProblem, marks: Mapping[str, Mark]) -> RunOut:
    return _view([_("This was a check. Nothing was submitted.")], _marks(problem, marks))


def unmarked(problem: ProgramProblem[Any, Any], answers: Mapping[str, str], last_sentence: str) -> RunOut:
    """Says only which functions fail to run, or return the wrong shapes."""
    faults = problem.faults(answers)
    running = ", ".join(name for name in answers if name not in faults)
    said = [_("These run and return the right shapes: %(names)s.", names=running)] if running else []
    blank = {name: Mark("blank", 0) for name in problem.parts if name not in answers}
    return _view([*said, last_sentence], _marks(problem, {**faults, **blank}))


def submitted(db: Db, work: Work) -> RunOut:
    view, left = latest_submission_view(db, work), attempts_left(work)
    said = [_("Submitted as attempt %(number)s.", number=view.attempt)]
    if view.score is None:
        said.append(_("Marks are not released yet."))
    else:
        said.append(_("It earned %(share)s.", share=percent(view.score * view.late_factor)))
        said += [_("That is after the penalty for being late.")] * (view.late_factor < 1)
    said += [] if left is None else [_("Attempts left: %(count)s", count=left)]
    return _view(said, view.parts or {}, view.score)
