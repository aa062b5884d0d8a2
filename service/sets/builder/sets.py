"""Changing a set as a whole: its rules, its release, whether students see it, and deleting it."""

from sqlalchemy import delete, exists, select

from service.attempts.locking import lock_owners
from service.attempts.models import Sitting
from service.attempts.papers import HAS_WORK
from service.people.courses.access import require
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.actions import apply_rules, require_fair, require_problems, require_time_left, rules_of
from service.sets.builder.revising import BY_STUDENTS, end_trials, hold, revising, running
from service.sets.builder.schemas import ReleaseIn, RulesChange
from service.sets.images import require_images
from service.sets.models import ProblemSet
from service.sets.schemas import Publication, Rules

_RELEASE_RULES = ("show_marks", "show_feedback", "show_solutions")


def _is_begun(db: Db, problem_set: ProblemSet) -> bool:
    """Whether any student has their problems, on the screen or on paper."""
    return bool(db.scalar(select(exists().where(Sitting.set_id == problem_set.id, BY_STUDENTS))))


def require_a_close(problem_set: ProblemSet) -> None:
    """For the form that publishes, where an empty box is more likely an oversight than a wish to release by hand."""
    if problem_set.marks_wait_for_ever:
        raise InvalidError(
            _("Students get their marks once the set has closed. Give it a closing time, or another rule for marks."),
            "closes_at",
        )


def replace_rules(db: Db, problem_set: ProblemSet, rules: Rules, wish: Publication) -> None:
    """Call it while `revising`."""
    is_exam = rules.time_limit_minutes is not None
    if is_exam != problem_set.is_exam:
        if _is_begun(db, problem_set):
            message = _(
                "Students already have this set's problems, so it cannot change between homework and an exam. "
                "Duplicate the set and change the copy."
            )
            raise ConflictError(message, "time_limit_minutes")
        end_trials(db, problem_set)
        if is_exam:
            # What suited homework would show the first student to hand in what the others are still working on.
            inherited = [
                name for name in _RELEASE_RULES if getattr(rules, name) == getattr(problem_set, name) != "never"
            ]
            rules = rules.model_copy(update=dict.fromkeys(inherited, "closed"))
    if rules.shuffle != problem_set.shuffle:
        end_trials(db, problem_set)
    was_closed = problem_set.closes_at is not None and problem_set.closes_at < db.now
    apply_rules(problem_set, rules)
    if problem_set.published and not was_closed:
        require_time_left(db, problem_set, wish)


def change_rules(db: Db, actor: Member, problem_set: ProblemSet, change: RulesChange) -> None:
    with revising(db, actor, problem_set, despite_solutions=change.despite_solutions):
        given = change.model_dump(include=change.model_fields_set & Rules.model_fields.keys())
        require_images(db, actor, given)
        replace_rules(db, problem_set, rules_of(problem_set).model_copy(update=given), change)


def release_now(db: Db, actor: Member, problem_set: ProblemSet, wish: ReleaseIn) -> None:
    """Nobody sees an exam's marks before handing in, or a solution while they can still answer."""
    with revising(db, actor, problem_set):
        problem_set.show_marks = problem_set.show_feedback = "at-once"
        if wish.solutions:
            problem_set.show_solutions = "finished"


def publish(db: Db, actor: Member, problem_set: ProblemSet, wish: Publication) -> None:
    require(actor, "instructor")
    require_fair(problem_set.questions, actor.course.notation, wish)
    hold(db, actor, problem_set)
    require_problems(problem_set.questions)
    if not problem_set.published:
        require_time_left(db, problem_set, wish)
    problem_set.published = True


def unpublish(db: Db, actor: Member, problem_set: ProblemSet) -> None:
    hold(db, actor, problem_set)
    if at_work := running(db, problem_set):
        message = _(
            "Students are sitting this exam (%(count)s), and their clocks would run on. Wait until they have finished.",
            count=len(at_work),
        )
        raise ConflictError(message)
    problem_set.published = False


def delete_set(db: Db, actor: Member, problem_set: ProblemSet) -> None:
    hold(db, actor, problem_set)
    lock_owners(db, Sitting.set_id == problem_set.id)
    if db.scalar(select(Sitting.id).where(Sitting.set_id == problem_set.id, BY_STUDENTS, HAS_WORK).limit(1)):
        raise ConflictError(_("Students have worked on this set, so it cannot be deleted. Unpublish it to hide it."))
    db.execute(delete(ProblemSet).filter_by(id=problem_set.id))
