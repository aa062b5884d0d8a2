"""Which hints and checks a problem offers its student, as the set's rules and the release rules allow."""

from collections.abc import Sequence

from service.attempts import release
from service.attempts.hint_schemas import BoxHints, HintsOut
from service.attempts.papers import Work
from service.attempts.release import Shown
from service.platform.db import Json
from service.platform.site import Db

EQUATION, NUMBERS, VALUE = 1, 2, 3
CHECKED_ENTRIES = frozenset({"number", "vector", "formula", "word"})
"""A choice that could be checked would be found by trying each."""

_FREE = (0, 0, 0)


def _answers_an_exam(db: Db, work: Work) -> bool:
    """Another one, which the student is sitting."""
    in_exam = work.paper and work.paper.problem_set.is_exam
    return not in_exam and release.answers_running_exam(db, work)


def furthest_step(db: Db, work: Work, shown: Shown) -> int:
    """Of a problem that takes answers; 0 for no hints."""
    if not work.paper:
        return VALUE if shown.marks else 0
    step = work.paper.problem_set.furthest_hint
    return 0 if step and _answers_an_exam(db, work) else step


def checks_steps(db: Db, work: Work, shown: Shown) -> bool:
    """Of a problem that takes answers."""
    allowed = work.paper.problem_set.is_tutorial and not _answers_an_exam(db, work) if work.paper else shown.marks
    return allowed and any(part.entry in CHECKED_ENTRIES for part in work.variant.problem.parts.values())


def prices(work: Work) -> tuple[float, float, float]:
    return work.paper.problem_set.hint_prices if work.paper else _FREE


def cost_of(taken: Json, prices_now: Sequence[float]) -> float:
    """Of an entry in `Variant.hints`."""
    return float(min(taken["price"], prices_now[taken["step"] - 1]))


def box_hints(work: Work, part: str, furthest: int) -> BoxHints:
    steps = [step for step in work.variant.problem.hint_steps().get(part, ()) if step <= furthest]
    if not (taken := (work.variant.hints or {}).get(part)):
        return BoxHints(steps=steps, taken=0, cost=0)
    return BoxHints(steps=steps, taken=taken["step"], cost=cost_of(taken, prices(work)))


def hints_view(db: Db, work: Work, shown: Shown, *, takes_answers: bool) -> HintsOut | None:
    furthest = furthest_step(db, work, shown) if takes_answers else 0
    if not (furthest or work.variant.hints):
        return None
    boxes = {part: box_hints(work, part, furthest) for part in work.variant.problem.parts}
    boxes = {part: box for part, box in boxes.items() if box.steps or box.taken}
    return HintsOut(prices=list(prices(work)), parts=boxes) if boxes else None
