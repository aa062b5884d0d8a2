"""A set's problems: the list, the gallery of kinds, and one problem's form with its preview."""

import secrets
from string import ascii_uppercase
from typing import Literal

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

import problems
from service.people.courses.access import find_member, not_found, or_not_found, require, require_unlocked
from service.people.courses.models import Member
from service.platform.i18n import N_, _, language
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form, Page
from service.platform.web.navigation import STAFF, add_entry
from service.platform.web.resending import repeatable
from service.sets import checks
from service.sets.actions import find_question, find_set
from service.sets.builder import previews, questions, sets
from service.sets.builder.controls import in_brief
from service.sets.builder.fields import edits
from service.sets.builder.options_form import OptionsForm
from service.sets.builder.schemas import Addition, PoolsChange, PreviewIn, QuestionChange, RulesChange
from service.sets.models import ProblemSet, Question
from service.sets.schemas import TIMES, Publication, QuestionIn
from service.sets.yaml_text import write_yaml

blueprint = page_blueprint("builder")
add_entry("set", 10, "builder.overview", N_("Problems"), STAFF)


def to_overview(problem_set: ProblemSet, question: Question | None = None) -> Response:
    anchor = f"question-{question.id}" if question else None
    return redirect(url_for("builder.overview", set_id=problem_set.id, _anchor=anchor))


def _kind(name: str) -> type[problems.AnyProblem]:
    if name not in problems.kind_names():
        raise not_found()
    return problems.kind(name)


def _overview_form(problem_set: ProblemSet) -> Form:
    """The points and the pool of every problem, each pool's draw, and the times that a draft is published with."""
    points = {str(question.id): question.points for question in problem_set.questions}
    pool_of = {str(question.id): question.pool for question in problem_set.questions}
    times = {name: getattr(problem_set, name) for name in TIMES}
    return Form(times | {"points": points, "pool_of": pool_of, "pools": problem_set.pools}, problem_set.course.zone)


def _pool_names(problem_set: ProblemSet) -> list[str]:
    """The set's, then the letters for as many new ones as its other problems could make."""
    unused = [letter for letter in ascii_uppercase if letter not in problem_set.pool_draws]
    return [*problem_set.pools, *unused[: max(1, sum(not each.pool for each in problem_set.questions) // 2)]]


def _save_edits(form: Form, actor: Member, problem_set: ProblemSet) -> None:
    """Whichever button of the overview was pressed, all that was edited on it is saved too."""
    require_unlocked(actor.course)
    typed, ids = form.read(PoolsChange), [question.id for question in problem_set.questions]
    typed.points = {each: typed.points[each] for each in typed.points.keys() & ids if form.edited(f"points.{each}")}
    typed.pool_of = {each: typed.pool_of.get(each) for each in ids if form.edited(f"pool_of.{each}")}
    typed.pools = {pool: count for pool, count in typed.pools.items() if form.edited(f"pools.{pool}")}
    if typed.points or typed.pool_of or typed.pools:
        questions.change_pools(db(), actor, problem_set, typed)
    if any(map(form.edited, TIMES)):
        sets.change_rules(db(), actor, problem_set, edits(form, form.read(RulesChange)))


def _overview_page(form: Form, actor: Member, problem_set: ProblemSet) -> Page:
    return form.page(
        "builder/overview.html",
        actor=actor,
        problem_set=problem_set,
        kinds={kind.kind: kind for kind in problems.all_kinds()},
        in_brief=lambda question: in_brief(problems.kind(question.kind).options_model, question.options, language()),
        holders=questions.holders(db(), problem_set),
        pool_names=_pool_names(problem_set),
        removed=questions.removed_questions(db(), problem_set),
    )


@blueprint.get("/sets/<id:set_id>")
def overview(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    if not actor.is_staff:
        return redirect(url_for("attempts.paper", set_id=set_id))
    return _overview_page(_overview_form(problem_set), actor, problem_set)


@blueprint.post("/sets/<id:set_id>/points")
def save_points(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    form = _overview_form(problem_set)
    with form.catching():
        _save_edits(form, actor, problem_set)
        flash(_("Saved."))
        return to_overview(problem_set)
    return _overview_page(form, actor, problem_set)


@blueprint.post("/sets/<id:set_id>/publish")
def publish(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    # Remembered for `sets.publish`, which comes after the page's edits are written and must not keep others waiting.
    checks.unfairly_marked(problem_set.questions, actor.course.notation)
    form = _overview_form(problem_set)
    with form.catching():
        _save_edits(form, actor, problem_set)
        sets.require_a_close(problem_set)
        sets.publish(db(), actor, problem_set, form.read(Publication))
        flash(_("Published. Students now find it among the course's problem sets."))
        return to_overview(problem_set)
    return _overview_page(form, actor, problem_set)


@blueprint.post("/questions/<id:question_id>/<any(move, copy, remove, restore):action>")
def act(question_id: int, action: Literal["move", "copy", "remove", "restore"]) -> ResponseReturnValue:
    actor, question = find_question(db(), user(), question_id, "instructor")
    form = _overview_form(question.problem_set)
    with form.catching():
        _save_edits(form, actor, question.problem_set)
        match action:
            case "move":
                questions.change_question(db(), actor, question, form.read(QuestionChange, points=None))
            case "copy":
                questions.copy_question(db(), actor, question, form.read(Addition))
            case "remove":
                questions.remove_question(db(), actor, question)
            case "restore":
                questions.restore_question(db(), actor, question, form.read(Addition))
        return to_overview(question.problem_set, question)
    return _overview_page(form, actor, question.problem_set)


@blueprint.route("/sets/<id:set_id>/questions", methods=["GET", "POST"])
def gallery(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    form = Form()
    if form.posted:
        with form.catching():
            added = questions.add_question(db(), actor, problem_set, form.read(QuestionIn), form.read(Addition))
            return to_overview(problem_set, added)
    return form.page(
        "builder/gallery.html", actor=actor, problem_set=problem_set, kinds=problems.all_kinds(), text=problems.Text.of
    )


def _editor(form: OptionsForm, actor: Member, problem_set: ProblemSet, question: Question | None) -> Page:
    held_by = questions.holders(db(), problem_set).get(question.id, 0) if question else 0
    return form.page(
        "builder/question.html",
        actor=actor,
        problem_set=problem_set,
        question=question,
        held_by=held_by,
        seed=secrets.randbits(32),
    )


@blueprint.route("/sets/<id:set_id>/questions/new/<kind>", methods=["GET", "POST"])
def new_question(set_id: int, kind: str) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    start = request.args.get("from")
    options = or_not_found(_kind(kind).starting_points().get(start)) if start else _kind(kind).example(language())
    form = OptionsForm(_kind(kind), options, initial=QuestionIn(kind=kind).model_dump())
    if form.posted:
        with form.catching():
            details = form.read(QuestionIn, kind=kind, options=form.read_options())
            added = questions.add_question(db(), actor, problem_set, details, form.read(Addition))
            return to_overview(problem_set, added)
    return _editor(form, actor, problem_set, None)


@blueprint.route("/questions/<id:question_id>", methods=["GET", "POST"])
def question(question_id: int) -> ResponseReturnValue:
    actor, question = find_question(db(), user(), question_id, "assistant")
    form = OptionsForm(_kind(question.kind), question.options, initial={"points": question.points, "reword": True})
    if form.posted:
        require(actor, "instructor")
        with form.catching():
            change = form.read(QuestionChange, options=form.read_options() if form.edits_options else None)
            if reworded := questions.change_question(db(), actor, question, change):
                flash(_("Saved. Students who already have the problem (%(count)s) read the new words.", count=reworded))
            elif change.options and question.id in questions.holders(db(), question.problem_set):
                flash(_("Saved. Students who already have the problem keep it as it was."))
            else:
                flash(_("Saved."))
            return to_overview(question.problem_set)
    return _editor(form, actor, question.problem_set, question)


@blueprint.get("/questions/<id:question_id>/check")
def check(question_id: int) -> ResponseReturnValue:
    actor, question = find_question(db(), user(), question_id, "assistant")
    findings = checks.findings_on(question, actor.course.notation)
    return {"html": render_template("builder/findings.html", findings=findings, unfolded=False)}


@blueprint.post("/courses/<id:course_id>/preview/<kind>")
@repeatable
def preview(course_id: int, kind: str) -> ResponseReturnValue:
    """The editor's script sends its form here, with sample answers as `answers.*`."""
    actor = find_member(db(), user(), course_id, "assistant")
    form, shown = OptionsForm(_kind(kind), {}), None
    with form.catching():
        wish = form.read(PreviewIn, kind=kind, options=form.read_options())
        problem = previews.preview(db(), actor, wish)
        shown = {"problem": problem, "answers": wish.answers, "given": problem.given and write_yaml(problem.given)}
    html, status = form.page("builder/preview.html", shown=shown)
    return {"html": html}, status
