"""Finding, making and changing problem sets."""

from collections.abc import Collection, Iterable, Sequence, Sized
from itertools import groupby, pairwise
from operator import itemgetter

from sqlalchemy import select
from sqlalchemy.orm import selectinload

import problems
from service.people.accounts.models import User
from service.people.courses.access import find_member, not_found, or_not_found, require, require_unlocked
from service.people.courses.models import Course, Member, Role
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _, language
from service.platform.site import Db
from service.sets.checks import unfairly_marked
from service.sets.images import require_images
from service.sets.models import ProblemSet, Question, Release
from service.sets.pools import Draws, Poolable, pool_sizes, total_points
from service.sets.schemas import MAX_SET_CHARACTERS, TIMES, Publication, QuestionIn, Rules, SetIn

_COPY = problems.Text("{} (copy)", "{}（副本）")


def find_set(db: Db, user: User, set_id: int, least: Role = "student") -> tuple[Member, ProblemSet]:
    problem_set = or_not_found(db.get(ProblemSet, set_id))
    actor = find_member(db, user, problem_set.course_id)
    if not (problem_set.published or actor.is_staff):
        raise not_found()
    require(actor, least)
    return actor, problem_set


def sets_of(db: Db, actor: Member) -> Sequence[ProblemSet]:
    query = select(ProblemSet).filter_by(course_id=actor.course_id).options(selectinload(ProblemSet.questions))
    return db.scalars((query if actor.is_staff else query.filter_by(published=True)).order_by(ProblemSet.id)).all()


def points_of_sets(db: Db, set_ids: Collection[int]) -> dict[int, float]:
    """The `points` of those that have problems, without loading the problems."""
    draws = dict(db.execute(select(ProblemSet.id, ProblemSet.pool_draws).where(ProblemSet.id.in_(set_ids))).all())
    asked = select(Question.set_id, Question.pool, Question.points).where(Question.set_id.in_(draws))
    rows = db.execute(asked.where(~Question.removed).order_by(Question.set_id, Question.position))
    return {set_id: total_points(list(own), draws[set_id]) for set_id, own in groupby(rows, itemgetter(0))}


def rules_of(problem_set: ProblemSet) -> Rules:
    return Rules.model_validate({name: getattr(problem_set, name) for name in Rules.model_fields} | problem_set.wording)


def describe_set(problem_set: ProblemSet) -> SetIn:
    """What `create_set` needs to make the same set again."""
    questions = [QuestionIn.model_validate(question, from_attributes=True) for question in problem_set.questions]
    return SetIn(
        **dict(rules_of(problem_set)), questions=questions, pools=problem_set.pools, published=problem_set.published
    )


def usual_release(problem_set: ProblemSet) -> Release:
    return "closed" if problem_set.is_exam else "at-once"


def apply_rules(problem_set: ProblemSet, rules: Rules) -> None:
    if rules.time_limit_minutes is not None:
        # An exam takes no late work, so to be due is to close.
        rules = rules.model_copy(update={"due_at": None, "closes_at": rules.closes_at or rules.due_at})
    check_times(rules)
    problem_set.reword(rules.title, rules.instructions)
    for name in Rules.model_fields.keys() - {"title", "instructions", "retry_choices"}:
        setattr(problem_set, name, getattr(rules, name))
    if rules.retry_choices is not None:
        problem_set.retry_choices = rules.retry_choices
    problem_set.show_marks = rules.show_marks or usual_release(problem_set)
    problem_set.show_feedback = rules.show_feedback or problem_set.show_marks


def check_times(rules: Rules) -> None:
    times = [(name, at) for name in TIMES if (at := getattr(rules, name))]
    for (_earlier_name, earlier), (name, later) in pairwise(times):
        if later < earlier:
            raise InvalidError(_("A set opens, then is due, then closes. This time is too early."), name)


def check_pools(questions: Sequence[Poolable], draws: Draws) -> None:
    worth: dict[str, float] = {}
    for index, question in enumerate(questions):
        if question.pool and question.pool not in draws:
            message = _("Say under “pools” how many problems “%(pool)s” gives each student.", pool=question.pool)
            raise InvalidError(message, f"questions.{index}.pool")
        if question.pool and worth.setdefault(question.pool, question.points) != question.points:
            message = _(
                "The problems of pool “%(pool)s” must have the same points, so that all students have the same total.",
                pool=question.pool,
            )
            raise InvalidError(message, f"questions.{index}.points")
    sizes = pool_sizes(questions)
    for pool, count in draws.items():
        if count > sizes[pool]:
            message = _(
                "Pool “%(pool)s” cannot give each student %(count)s, as it holds %(size)s.",
                pool=pool,
                count=count,
                size=sizes[pool],
            )
            raise InvalidError(message, f"pools.{pool}")


def require_fair(
    questions: list[Question] | list[QuestionIn], convention: problems.Convention, wish: Publication
) -> None:
    """Before students are shown a set. Slow, like `check_set`."""
    if not wish.despite_check and (numbers := unfairly_marked(questions, convention)):
        message = _(
            "Simulated students were marked unfairly on these problems: %(numbers)s. "
            "Check each in its editor, or confirm to go ahead.",
            numbers=", ".join(map(str, numbers)),
        )
        raise ConflictError(message, "despite_check")


def check_set(details: SetIn, convention: problems.Convention) -> None:
    """Slow, so do it before the first write: on SQLite every other writer waits from then on."""
    if details.published:
        require_problems(details.questions)
    check_pools(details.questions, details.pools)
    require_room(question.options for question in details.questions)
    for index, question in enumerate(details.questions):
        with problems.located(f"questions.{index}"):
            check_question(question, convention)


def require_time_left(db: Db, problem_set: ProblemSet, wish: Publication) -> None:
    """Before students are shown a set. Last year's closing time would hand them the solutions at once."""
    if problem_set.closes_at and problem_set.closes_at < db.now and not wish.despite_past_close:
        message = _(
            "The closing time of “%(title)s”, %(time)s, has passed. Students could not answer, and whatever waits for "
            "the close, such as the solutions, would be shown at once. Give a later time, or confirm to go ahead.",
            title=problem_set.title,
            time=problem_set.closes_at.astimezone(problem_set.course.zone).strftime("%Y-%m-%d %H:%M"),
        )
        raise ConflictError(message, "despite_past_close")


def add_checked_set(db: Db, course: Course, details: SetIn) -> ProblemSet:
    problem_set = ProblemSet(course=course, published=details.published, retry_choices=details.attempts is not None)
    problem_set.pool_draws = details.pools
    apply_rules(problem_set, details)
    db.add(problem_set)
    db.add_all(
        Question(problem_set=problem_set, position=position, **question.model_dump(mode="json"))
        for position, question in enumerate(details.questions, 1)
    )
    db.flush()
    if details.published:
        require_time_left(db, problem_set, details)
    return problem_set


def create_set(db: Db, actor: Member, details: SetIn) -> ProblemSet:
    require(actor, "instructor")
    require_unlocked(actor.course)
    check_set(details, actor.course.notation)
    if details.published:
        require_fair(details.questions, actor.course.notation, details)
    require_images(db, actor, details)
    return add_checked_set(db, actor.course, details)


def copy_set(db: Db, actor: Member, problem_set: ProblemSet) -> ProblemSet:
    """As a draft, with no work and no extensions."""
    details = describe_set(problem_set)
    title: problems.Wording
    if isinstance(details.title, str):
        title = _COPY.render(language()).format(details.title[:180])
    else:
        title = {each: _COPY.render(each).format(words[:180]) for each, words in details.title.items()}
    return create_set(db, actor, details.model_copy(update={"title": title, "published": False}))


def require_room(options: Iterable[Json]) -> None:
    if sum(len(str(each)) for each in options) > MAX_SET_CHARACTERS:
        raise InvalidError(
            _("The problems of one set may hold %(most)s characters. Split the set.", most=MAX_SET_CHARACTERS)
        )


def check_question(question: QuestionIn | Question, convention: problems.Convention) -> None:
    """Drawing one variant now proves that students will get theirs."""
    problems.generate(question.kind, 0, 1, question.options, convention)
    kind = problems.kind(question.kind)
    with problems.located("options"):
        kind.check_for_oversights(kind.options_model.model_validate(question.options))


def find_question(db: Db, user: User, question_id: int, least: Role) -> tuple[Member, Question]:
    question = or_not_found(db.get(Question, question_id))
    return find_set(db, user, question.set_id, least)[0], question


def require_problems(questions: Sized) -> None:
    if not questions:
        raise ConflictError(_("Add a problem before you publish the set."))
