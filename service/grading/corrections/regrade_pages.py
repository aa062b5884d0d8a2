from collections.abc import Iterator

from flask import redirect, url_for
from flask.typing import ResponseReturnValue

import problems
from service.grading.corrections import regrades
from service.grading.corrections.corrector import own_wording
from service.grading.corrections.models import Regrade
from service.grading.corrections.schemas import ApplyIn, CorrectionIn
from service.platform.i18n import _, language
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.sets.actions import find_question
from service.sets.builder.controls import controls_of
from service.sets.builder.options_form import OptionsForm
from service.sets.models import Question

blueprint = page_blueprint("regrades")


def _about(question: Question) -> dict[str, object]:
    """What both pages need to say which problem is meant."""
    title = None if question.removed else question.numbered_heading
    return {"problem_set": question.problem_set, "problem_title": title, "wording": own_wording(question, language())}


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(_in_words(each) for each in value.values() if each)
    if isinstance(value, list):
        return "; ".join(map(_in_words, value))
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return "–" if value in (None, "") else str(value)


def _changes(regrade: Regrade) -> Iterator[tuple[problems.Text, str, str]]:
    """The label of each option that the regrade changes, with its old and new values."""
    model = problems.kind(regrade.question.kind).options_model
    before = model.model_validate(regrade.based_on).model_dump(mode="json")
    for control in controls_of(model):
        old = before[control.name]
        if (new := regrade.correction.get(control.name, old)) != old:
            yield control.setting.label, _in_words(old), _in_words(new)


@blueprint.route("/questions/<id:question_id>/regrades", methods=["GET", "POST"])
def correct(question_id: int) -> ResponseReturnValue:
    actor, question = find_question(db(), user(), question_id, "instructor")
    kind = problems.kind(question.kind)
    form = OptionsForm(kind, question.options, only=kind.correctable, initial={"void": question.void})
    if form.posted:
        with form.catching():
            options = {name: value for name, value in form.read_options().items() if name in kind.correctable}
            regrade = regrades.propose(db(), actor, question, form.read(CorrectionIn, options=options))
            return redirect(url_for(".regrade", regrade_id=regrade.id))
    earlier = regrades.regrades_of(db(), question)
    return form.page("corrections/correct.html", actor=actor, earlier=earlier, **_about(question))


@blueprint.route("/regrades/<id:regrade_id>", methods=["GET", "POST"])
def regrade(regrade_id: int) -> ResponseReturnValue:
    actor, found = regrades.find_regrade(db(), user(), regrade_id)
    form = Form()
    if form.posted:
        with form.catching():
            regrades.apply(db(), actor, found, form.read(ApplyIn))
            return redirect(url_for(".regrade", regrade_id=regrade_id))
    preview, changes = regrades.preview(db(), found), list(_changes(found))
    return form.page(
        "corrections/regrade.html", actor=actor, regrade=preview, changes=changes, **_about(found.question)
    )


@blueprint.get("/regrades/<id:regrade_id>/progress")
def progress(regrade_id: int) -> ResponseReturnValue:
    found = regrades.find_regrade(db(), user(), regrade_id)[1]
    return {"stage": found.stage, "done": found.done}
