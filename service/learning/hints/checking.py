"""Marking boxes as they are entered, in practice and tutorials. No attempt is used, and no score is stored."""

from collections.abc import Mapping

from markupsafe import Markup

from service.attempts import release, signals
from service.attempts.drafts import filled, require_taken
from service.attempts.hints import CHECKED_ENTRIES, VALUE, checks_steps
from service.attempts.papers import Work, find_work
from service.attempts.views import mark_view
from service.learning.hints.schemas import CheckIn, CheckOut
from service.people.accounts.models import User
from service.platform.errors import ConflictError
from service.platform.i18n import _, language
from service.platform.site import Db


def _explanation(work: Work, part: str, answers: Mapping[str, str]) -> Markup:
    """The step as far as its value, which the student can then work out; and what its author wrote."""
    if not work.paper:
        return Markup()
    problem = work.variant.problem
    steps = [step for step in problem.hint_steps().get(part, ()) if step < VALUE]
    working = problem.hint(part, steps[-1], answers, language(), in_full=False).html if steps else Markup()
    return working if work.paper.problem_set.show_solutions == "never" else working + problem.explanation(language())


def check(db: Db, user: User, variant_id: int, wish: CheckIn) -> CheckOut:
    work = find_work(db, user, variant_id, history=1)
    problem, shown = work.variant.problem, release.shown(db, work)
    require_taken(db, work, wish.answers)
    if not checks_steps(db, work, shown):
        raise ConflictError(_("This problem's answers are marked only when they are submitted."))
    problem.check_parts({**wish.answers, **dict.fromkeys(wish.parts or (), "")})
    answers = {
        part: text for part, text in filled(wish.answers).items() if problem.parts[part].entry in CHECKED_ENTRIES
    }
    wanted = answers.keys() if wish.parts is None else answers.keys() & wish.parts
    marks = {part: mark for part, mark in problem.grade(answers).parts.items() if part in wanted}
    wrong = [part for part, mark in marks.items() if mark.status == "wrong"]
    reply = CheckOut(
        parts={part: mark_view(problem.parts[part], mark, shown, language()) for part, mark in marks.items()},
        explanations={part: html for part in wrong if (html := _explanation(work, part, answers))},
    )
    if wrong and not work.paper:
        work = find_work(db, user, variant_id, lock=True, history=1)
        signals.practised.send(db, work=work, answers=answers, marks=marks, score=None)
        db.commit()
    return reply
