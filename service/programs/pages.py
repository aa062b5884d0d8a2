import orjson
from flask import Response, flash, redirect, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from service.people.courses.access import find_member
from service.platform.errors import InvalidError
from service.platform.i18n import _, language
from service.platform.tables import download
from service.platform.uploads import allow_uploads, decode_text, uploaded
from service.platform.web.blueprints import page_blueprint, public
from service.platform.web.context import db, user
from service.programs import actions, api, starters, tokens, views
from service.programs.schemas import OutputsIn, RunOut

MAX_FILE = 1024 * 1024
_STARTERS = {"ipynb": (starters.notebook, "application/x-ipynb+json"), "py": (starters.script, "text/x-python")}

blueprint = page_blueprint("programs")
allow_uploads(blueprint, MAX_FILE, "upload")
blueprint.get("/sets/<id:set_id>/code")(api.download_code)


@blueprint.app_template_global()
def unfinished_run(variant_id: int) -> RunOut | None:
    run = actions.latest_run(db(), variant_id, "submit")
    return views.waiting(run) if run and run.state != "done" else None


@blueprint.app_template_global()
def is_staff_of(course_id: int) -> bool:
    return find_member(db(), user(), course_id).is_staff


def _back_to(variant_id: int) -> ResponseReturnValue:
    return redirect(url_for("attempts.problem", variant_id=variant_id))


@blueprint.get(f"/{starters.CLIENT}.py")
@public
def client() -> Response:
    return download(starters.client_source().encode(), starters.CLIENT, "py", "text/x-python")


@blueprint.post("/problems/<id:variant_id>/code/starter/<any(ipynb, py):extension>")
def starter(variant_id: int, extension: str) -> Response:
    problem = actions.program_of(actions.find_program(db(), user(), variant_id).variant)
    write, media_type = _STARTERS[extension]
    content = write(problem, starters.ending(variant_id, tokens.issue(db(), user(), variant_id)))
    return download(content, f"problem_{variant_id}", extension, media_type)


@blueprint.post("/problems/<id:variant_id>/code/revoke")
def revoke(variant_id: int) -> ResponseReturnValue:
    actions.find_program(db(), user(), variant_id)
    tokens.revoke(db(), user(), variant_id)
    flash(_("The tokens in your starters for this problem no longer work."))
    return _back_to(variant_id)


@blueprint.get("/problems/<id:variant_id>/code/inputs")
def inputs(variant_id: int) -> Response:
    found = actions.inputs(db(), user(), variant_id, "submit")
    return download(orjson.dumps(found | {"language": language()}), "inputs", "json", "application/json")


@blueprint.post("/problems/<id:variant_id>/code/outputs")
def upload(variant_id: int) -> ResponseReturnValue:
    actions.find_program(db(), user(), variant_id)
    try:
        sent = OutputsIn.model_validate_json(decode_text(uploaded(MAX_FILE)))
    except ValidationError:
        raise InvalidError(_("This is not the file that the client wrote. Choose outputs.json."), "file") from None
    result = actions.submit(db(), user(), variant_id, sent.answers)
    if result.state == "done":
        flash(result.message)
    return _back_to(variant_id)
