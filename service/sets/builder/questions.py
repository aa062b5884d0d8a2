"""Changing a set's questions. A question is a recipe, so only a mended text reaches the variants drawn from it."""

from collections.abc import Mapping, Sequence

from sqlalchemy import func, select

import problems
from service.attempts.locking import lock_owners
from service.attempts.models import Sitting, Variant
from service.attempts.signals import corrected
from service.people.courses.access import not_found, require
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.actions import check_pools, check_question, require_room
from service.sets.builder.pool_changes import keep_replacements, redealing, require_replaceable
from service.sets.builder.revising import BY_STUDENTS, end_trials, hold, running
from service.sets.builder.schemas import Addition, PoolsChange, QuestionChange
from service.sets.images import require_images
from service.sets.models import ProblemSet, Question
from service.sets.pools import pool_sizes
from service.sets.schemas import MAX_QUESTIONS, QuestionIn
from service.sets.signals import reworded


def holders(db: Db, problem_set: ProblemSet) -> dict[int, int]:
    """For each question, removed ones too, how many students have a variant of it."""
    counts = select(Variant.question_id, func.count()).join(Variant.sitting).group_by(Variant.question_id)
    rows = db.execute(counts.where(Sitting.set_id == problem_set.id, BY_STUDENTS))
    return {question_id: count for question_id, count in rows if question_id}


def removed_questions(db: Db, problem_set: ProblemSet) -> Sequence[Question]:
    return db.scalars(select(Question).filter_by(set_id=problem_set.id, removed=True).order_by(Question.id)).all()


def arrange(db: Db, problem_set: ProblemSet, questions: Sequence[Question]) -> None:
    """Make these the set's questions, in this order. `hold` the set; to add or remove, be `redealing`."""
    if len(questions) > MAX_QUESTIONS:
        raise ConflictError(_("A set holds at most %(most)s problems.", most=MAX_QUESTIONS))
    require_room(question.options for question in questions)
    if problem_set.published and not questions:
        raise ConflictError(_("A published set needs a problem. Unpublish it first."))
    if set(problem_set.questions).difference(questions) and running(db, problem_set):
        raise ConflictError(_("Students are working on this exam. Void the problem now, or remove it afterwards."))
    for question in problem_set.questions:
        question.removed = question not in questions
    for position, question in enumerate(questions, 1):
        question.set_id, question.position, question.removed = problem_set.id, position, False
    db.add_all(questions)
    db.flush()
    db.expire(problem_set, ["questions"])


def _reword(db: Db, question: Question, rewording: problems.Rewording) -> int:
    lock_owners(db, Sitting.set_id == question.set_id)
    drawn = select(Variant).filter_by(question_id=question.id).execution_options(populate_existing=True)
    changed = []
    for variant in db.scalars(drawn).all():
        if mended := rewording(variant.problem):
            changed.append((variant, variant.problem))
            variant.take_problem(mended)
    reworded.send(db, question=question, variants=changed)
    corrected.send(db, question=question, correct=lambda stored: rewording(problems.load(stored)))
    return len(changed)


def rewrite(db: Db, question: Question, options: Json, *, reword: bool) -> int:
    """`hold` the set first. Returns how many students, who had the problem already, now read the new words."""
    if options == question.options:
        return 0
    read = problems.kind(question.kind).options_model.model_validate
    rewording = problems.rewording_between(read(question.options), read(options)) if reword else None
    question.options = options
    end_trials(db, question.problem_set)
    return _reword(db, question, rewording) if rewording else 0


def _join_pool(problem_set: ProblemSet, question: Question, pool: str, *, own_points: bool = False) -> None:
    """A pool that is new draws one."""
    if not own_points:
        question.points = next((each.points for each in problem_set.questions if each.pool == pool), question.points)
    problem_set.pool_draws = {pool: 1} | problem_set.pool_draws


def add_question(
    db: Db, actor: Member, problem_set: ProblemSet, details: QuestionIn, wish: Addition, after: Question | None = None
) -> Question:
    require(actor, "instructor")
    check_question(details, actor.course.notation)
    require_images(db, actor, details.options)
    question = Question(**details.model_dump(mode="json"))
    with redealing(db, actor, problem_set, wish):
        if details.pool:
            _join_pool(problem_set, question, details.pool, own_points="points" in details.model_fields_set)
        questions = list(problem_set.questions)
        questions.insert(questions.index(after) + 1 if after and after in questions else len(questions), question)
        arrange(db, problem_set, questions)
        check_pools(problem_set.questions, problem_set.pools)
    return question


def copy_question(db: Db, actor: Member, question: Question, wish: Addition) -> Question:
    details = QuestionIn.model_validate(question, from_attributes=True)
    return add_question(db, actor, question.problem_set, details, wish, after=question)


def _others(question: Question) -> list[Question]:
    return [each for each in question.problem_set.questions if each is not question]


def _move(db: Db, question: Question, position: int) -> None:
    questions = _others(question)
    questions.insert(position - 1, question)
    arrange(db, question.problem_set, questions)


def _give_points(problem_set: ProblemSet, points: Mapping[int, float]) -> None:
    """By question id. The rest of a question's pool follows it."""
    of_pools = {each.pool: points[each.id] for each in problem_set.questions if each.pool and each.id in points}
    for question in problem_set.questions:
        question.points = points.get(question.id) or of_pools.get(question.pool or "", question.points)


def change_pools(db: Db, actor: Member, problem_set: ProblemSet, change: PoolsChange) -> None:
    """With any new points, as one change, so that each score moves once."""
    with redealing(db, actor, problem_set, change):
        questions = problem_set.questions
        if unknown := {*change.pool_of, *change.points} - {each.id for each in questions}:
            raise InvalidError(_("This set has no problem with the id %(id)s.", id=min(unknown)))
        for question in questions:
            question.pool = change.pool_of.get(question.id, question.pool)
        _give_points(problem_set, change.points)
        kept = {pool: problem_set.pool_draws.get(pool, 1) for pool in pool_sizes(questions)}
        problem_set.pool_draws = kept | change.pools
        check_pools(questions, problem_set.pools | change.pools)


def change_question(db: Db, actor: Member, question: Question, change: QuestionChange) -> int:
    """Returns what `rewrite` does."""
    require(actor, "instructor")
    if change.options is not None:
        check_question(QuestionIn(kind=question.kind, options=change.options), actor.course.notation)
        require_images(db, actor, change.options)
    hold(db, actor, question.problem_set)
    if question not in question.problem_set.questions:
        raise not_found()
    if change.points and change.points != question.points:
        change_pools(db, actor, question.problem_set, PoolsChange(points={question.id: change.points}))
    if change.position:
        _move(db, question, change.position)
    if change.options is None:
        return 0
    require_room([change.options, *(other.options for other in _others(question))])
    return rewrite(db, question, change.options, reword=change.reword)


def remove_question(db: Db, actor: Member, question: Question) -> None:
    """The work on it is kept, and counts again if it is restored."""
    # Whoever is dealt another in its place had earned nothing on it.
    with redealing(db, actor, question.problem_set, Addition(despite_finished=True)):
        require_replaceable(db, question)
        arrange(db, question.problem_set, _others(question))


def restore_question(db: Db, actor: Member, question: Question, wish: Addition) -> None:
    require(actor, "instructor")
    # The course's notation may have changed since it was removed.
    check_question(question, actor.course.notation)
    with redealing(db, actor, question.problem_set, wish):
        if question.pool:
            _join_pool(question.problem_set, question, question.pool)
        _move(db, question, question.position)
        keep_replacements(db, question)
