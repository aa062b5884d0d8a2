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
from service.sets.models import Assignment
from service.sets.schemas import Publication, Rules

_RELEASE_RULES = ("show_marks", "show_feedback", "show_solutions")


def _is_begun(db: Db, assignment: Assignment) -> bool:
    """Whether any student has their problems, on the screen or on paper."""
    return bool(db.scalar(select(exists().where(Sitting.assignment_id == assignment.id, BY_STUDENTS))))


def require_a_close(assignment: Assignment) -> None:
    """For the form that publishes, where an empty box is more likely an oversight than a wish to release by hand."""
    if assignment.marks_wait_for_ever:
        raise InvalidError(
            _("Students get their marks once the set has closed. Give it a closing time, or another rule for marks."),
            "closes_at",
        )


def replace_rules(db: Db, assignment: Assignment, rules: Rules, wish: Publication) -> None:
    """Call it while `revising`."""
    is_exam = rules.time_limit_minutes is not None
    if is_exam != assignment.is_exam:
        if _is_begun(db, assignment):
            message = _(
                "Students already have this set's problems, so it cannot change between homework and an exam. "
                "Duplicate the set and change the copy."
            )
            raise ConflictError(message, "time_limit_minutes")
        end_trials(db, assignment)
        if is_exam:
            # What suited homework would show the first student to hand in what the others are still working on.
            inherited = [
                name for name in _RELEASE_RULES if getattr(rules, name) == getattr(assignment, name) != "never"
            ]
            rules = rules.model_copy(update=dict.fromkeys(inherited, "closed"))
    if rules.shuffle != assignment.shuffle:
        end_trials(db, assignment)
    was_closed = assignment.closes_at is not None and assignment.closes_at < db.now
    apply_rules(assignment, rules)
    if assignment.published and not was_closed:
        require_time_left(db, assignment, wish)


def change_rules(db: Db, actor: Member, assignment: Assignment, change: RulesChange) -> None:
    with revising(db, actor, assignment, despite_solutions=change.despite_solutions):
        given = change.model_dump(include=change.model_fields_set & Rules.model_fields.keys())
        require_images(db, actor, given)
        replace_rules(db, assignment, rules_of(assignment).model_copy(update=given), change)


def release_now(db: Db, actor: Member, assignment: Assignment, wish: ReleaseIn) -> None:
    """Nobody sees an exam's marks before handing in, or a solution while they can still answer."""
    with revising(db, actor, assignment):
        assignment.show_marks = assignment.show_feedback = "at-once"
        if wish.solutions:
            assignment.show_solutions = "finished"


def publish(db: Db, actor: Member, assignment: Assignment, wish: Publication) -> None:
    require(actor, "instructor")
    require_fair(assignment.questions, actor.course.notation, wish)
    hold(db, actor, assignment)
    require_problems(assignment.questions)
    if not assignment.published:
        require_time_left(db, assignment, wish)
    assignment.published = True


def unpublish(db: Db, actor: Member, assignment: Assignment) -> None:
    hold(db, actor, assignment)
    if at_work := running(db, assignment):
        message = _(
            "Students are sitting this exam (%(count)s), and their clocks would run on. Wait until they have finished.",
            count=len(at_work),
        )
        raise ConflictError(message)
    assignment.published = False


def delete_set(db: Db, actor: Member, assignment: Assignment) -> None:
    hold(db, actor, assignment)
    lock_owners(db, Sitting.assignment_id == assignment.id)
    if db.scalar(select(Sitting.id).where(Sitting.assignment_id == assignment.id, BY_STUDENTS, HAS_WORK).limit(1)):
        raise ConflictError(_("Students have worked on this set, so it cannot be deleted. Unpublish it to hide it."))
    db.execute(delete(Assignment).filter_by(id=assignment.id))
