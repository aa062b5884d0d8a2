import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.attempts.models import Override, Submission
from service.attempts.papers import find_work
from service.grading.corrections import disputes, overrides, records
from service.grading.corrections.overrides import find_students_problem
from service.grading.corrections.schemas import AuditQuery, DisputeIn, OverrideIn, PressedIn, ReplyIn
from service.learning.lab.pages import problem_page
from service.people.courses.access import find_member, find_student, not_found, or_not_found
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import N_, _
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import STAFF, add_entry
from service.reports.gradebook.changes import grade_changes
from service.sets.actions import find_set

blueprint = page_blueprint("corrections")
add_entry("course", 55, "corrections.open_disputes", N_("Disputes"), STAFF)
add_entry("course", 60, "corrections.audit", N_("Audit log"), STAFF)


@blueprint.app_template_global()
def unread_replies(student: Member) -> dict[int, int]:
    return disputes.unread_replies(db(), student.id)


@blueprint.app_template_global()
def override_note(variant_id: int) -> str:
    override = db().get(Override, variant_id)
    return override.reason if override else ""


@contextmanager
def _in_row(row: str, field: str) -> Iterator[None]:
    """Puts a refusal beside its own box, or else beside `field`."""
    try:
        yield
    except (InvalidError, ConflictError) as error:
        error.field = f"{row}.{error.field or field}"
        raise


def _typed_rows(kind: str) -> dict[int, dict[str, str]]:
    """By id, what was typed in the boxes that are named like `score-12.points`."""
    rows: dict[int, dict[str, str]] = defaultdict(dict)
    for name, text in request.form.items():
        if text.strip() and (box := re.fullmatch(rf"{kind}-([0-9]{{1,9}})\.(\w+)", name)):
            rows[int(box[1])][box[2]] = text
    return rows


def _save_scores() -> None:
    for variant_id, typed in _typed_rows("score").items():
        with _in_row(f"score-{variant_id}", "points"):
            overrides.set_score(db(), *find_students_problem(db(), user(), variant_id), validate(OverrideIn, typed))


def _send_replies() -> bool:
    rows = _typed_rows("dispute")
    for dispute_id, typed in rows.items():
        with _in_row(f"dispute-{dispute_id}", "reply"):
            disputes.answer_dispute(db(), user(), dispute_id, validate(ReplyIn, typed))
    return bool(rows)


@blueprint.get("/problems/<id:variant_id>/lab/staff")
def in_lab(variant_id: int) -> str:
    actor, variant = find_students_problem(db(), user(), variant_id)
    set_id = or_not_found(variant.question).set_id
    back = url_for(".paper", set_id=set_id, member_id=variant.member_id, _anchor=f"problem-{variant_id}")
    return problem_page(actor, variant, back)


@blueprint.route("/sets/<id:set_id>/students/<id:member_id>", methods=["GET", "POST"])
def paper(set_id: int, member_id: int) -> ResponseReturnValue:
    """The page is one form, so every row is saved whichever button is pressed."""
    actor, problem_set = find_set(db(), user(), set_id)
    student, form = find_student(db(), actor, member_id), Form()
    if form.posted:
        with form.catching():
            pressed = form.read(PressedIn)
            if pressed.issue:
                records.issue_for(db(), actor, problem_set, member_id)
            if pressed.remove:
                overrides.remove_override(db(), *find_students_problem(db(), user(), pressed.remove))
            _save_scores()
            if replied := _send_replies():
                flash(_("Your reply to %(name)s was sent.", name=student.name))
            if pressed.submission:
                # The browser posts the form again there.
                return redirect(url_for("review.claim", course_id=actor.course_id), 307)
            if pressed.reply and replied:
                return redirect(url_for(".open_disputes", course_id=actor.course_id))
            problem = pressed.remove or pressed.problem
            anchor = f"problem-{problem}" if problem else None
            return redirect(url_for(".paper", set_id=set_id, member_id=member_id, _anchor=anchor))
    record = records.student_paper(db(), actor, problem_set, member_id)
    return form.page("corrections/paper.html", actor=actor, problem_set=problem_set, student=student, record=record)


@blueprint.route("/problems/<id:variant_id>/disputes", methods=["GET", "POST"])
def dispute(variant_id: int) -> ResponseReturnValue:
    work = find_work(db(), user(), variant_id)
    if work.paper is None:
        raise not_found()
    form = Form()
    if form.posted:
        with form.catching():
            disputes.raise_dispute(db(), work, form.read(DisputeIn))
            flash(_("Sent. The reply will appear on this page."))
            return redirect(url_for(".dispute", variant_id=variant_id))
    notes, standing = disputes.notes_for_student(db(), work), disputes.disputable(db(), work)
    submission = db().get(Submission, standing.submission_id) if standing and standing.submission_id else None
    marked = {"disputable": bool(standing), "submission": submission}
    return form.page("corrections/dispute.html", actor=work.member, work=work, notes=notes, **marked)


@blueprint.get("/courses/<id:course_id>/disputes")
def open_disputes(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    return render_template("corrections/disputes.html", actor=actor, disputes=disputes.open_disputes(db(), actor))


@blueprint.get("/courses/<id:course_id>/audit")
def audit(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    entries = records.audit_log(db(), actor, validate(AuditQuery, {"before": request.args.get("before")}))
    more, changes = len(entries) == records.AUDIT_PAGE, grade_changes(db(), actor)
    return render_template("corrections/audit.html", actor=actor, entries=entries, more=more, changes=changes)
