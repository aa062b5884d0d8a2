"""Opening a box's hint. A step is charged once, however often and from however many tabs it is asked for."""

from service.attempts import release
from service.attempts.hint_schemas import BoxHints
from service.attempts.hints import EQUATION, box_hints, furthest_step, prices
from service.attempts.papers import Work, find_work
from service.attempts.views import takes_answers
from service.learning.hints.schemas import HintIn, HintOut
from service.people.accounts.models import User
from service.platform.errors import ConflictError
from service.platform.i18n import _, language
from service.platform.site import Db


def _choose(db: Db, work: Work, wish: HintIn) -> tuple[BoxHints, int]:
    """The box, and the step to show in it."""
    if not takes_answers(db, work):
        raise ConflictError(_("This problem takes no more answers, so it gives no hints."))
    box = box_hints(work, wish.part, furthest_step(db, work, release.shown(db, work)))
    if not box.steps or wish.step not in (None, *box.steps):
        raise ConflictError(_("This hint is not on offer."))
    first_if_free = 0 if prices(work)[box.steps[0] - 1] or box.steps[0] > EQUATION else EQUATION
    step = wish.step or max((each for each in box.steps if each <= box.taken), default=first_if_free)
    if step > box.taken and wish.price is not None and prices(work)[step - 1] > wish.price:
        raise ConflictError(_("This hint costs more than the page said. Open it again to see its cost."), "price")
    return box, step


def record_hint(work: Work, part: str, step: int) -> None:
    variant = work.variant
    variant.hints = (variant.hints or {}) | {part: {"step": step, "price": prices(work)[step - 1]}}
    if step > EQUATION:
        variant.sealed = False


def open_hint(db: Db, user: User, variant_id: int, wish: HintIn) -> HintOut:
    """A step that is new is recorded, and committed."""
    work = find_work(db, user, variant_id, history=1)
    problem, answers = work.variant.problem, work.variant.draft if wish.answers is None else wish.answers
    problem.check_parts({**answers, wish.part: ""})
    box, step = _choose(db, work, wish)
    # Where they cost marks, the values on the way to this one would pay for other boxes too.
    in_full = not work.paper or work.paper.problem_set.is_tutorial
    hint = problem.hint(wish.part, step, answers, language(), in_full=in_full) if step else None
    obstacle = hint.obstacle.render(language()) if hint and hint.obstacle else None
    if step > box.taken:
        if obstacle:
            raise ConflictError(obstacle, "answers")
        work = find_work(db, user, variant_id, lock=True, history=1)
        box, step = _choose(db, work, wish.model_copy(update={"step": step}))
        if step > box.taken:
            record_hint(work, wish.part, step)
        db.commit()
    box = box_hints(work, wish.part, max(box.steps))
    next_step = next((each for each in box.steps if each > step), None)
    return HintOut(
        step=step,
        html=hint.html if hint else None,
        obstacle=obstacle,
        taken=box.taken,
        cost=box.cost,
        next_step=next_step,
        next_price=next_step and (prices(work)[next_step - 1] if next_step > box.taken else box.cost),
        next_ends_mastery=bool(next_step and next_step > EQUATION and work.variant.sealed),
    )
