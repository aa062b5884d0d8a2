from flask import request
from flask.typing import ResponseReturnValue

from service.integrations.exports.actions import download_export, export_of
from service.integrations.exports.schemas import MAX_VARIANTS, DownloadChoices, ExportChoices, Format
from service.platform.i18n import N_, language
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import STAFF, add_entry
from service.platform.web.resending import repeatable
from service.sets.actions import find_set

blueprint = page_blueprint("exports")
add_entry("set", 85, "exports.pools", N_("Export"), STAFF)


@blueprint.route("/sets/<id:set_id>/pools", methods=["GET", "POST"], defaults={"file_format": "moodle"})
@blueprint.route("/sets/<id:set_id>/pools/<any(canvas, 'canvas-versions'):file_format>", methods=["GET", "POST"])
@repeatable
def pools(set_id: int, file_format: Format) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    choices = ExportChoices(language=language())
    if file_format == "canvas-versions":
        choices.count = 4
    form, report = Form(choices.model_dump()), None
    with form.catching():
        if form.posted:
            choices = form.read(ExportChoices)
        if "download" in request.form:
            return download_export(db(), actor, problem_set, file_format, form.read(DownloadChoices))
    with form.catching():
        report = export_of(db(), actor, problem_set, file_format, choices).draw()
    return form.page(
        "exports/pools.html", actor=actor, problem_set=problem_set, chosen=file_format, report=report, most=MAX_VARIANTS
    )
