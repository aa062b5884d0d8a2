from apiflask import APIBlueprint
from flask import Response, request

from service.people.accounts.models import User
from service.platform.tables import FILE_REPLY
from service.platform.web.context import admit, bearer, bearer_token, db, user
from service.programs import actions, sources, tokens
from service.programs.models import Purpose
from service.programs.schemas import InputsOut, OutputsIn, RunOut
from service.sets.actions import find_set

blueprint = APIBlueprint("programs_api", __name__, url_prefix="/api/v1", tag="Programs")
blueprint.before_request(lambda: admit(_holder_of_problem_token() or bearer()))


def _holder_of_problem_token() -> User | None:
    secret = bearer_token()
    variant_id = (request.view_args or {}).get("variant_id")
    return tokens.holder(db(), secret, variant_id) if secret and variant_id else None


@blueprint.get("/problems/<id:variant_id>/code/<any(check, submit):purpose>/inputs")
@blueprint.output(InputsOut)
def get_inputs(variant_id: int, purpose: Purpose) -> InputsOut:
    """Get inputs to run your code on

    Those for `submit` are good for the next attempt alone. The calls under
    `/problems/{id}/code` also take the token in that problem's starter.
    """
    return InputsOut.model_validate(actions.inputs(db(), user(), variant_id, purpose))


@blueprint.post("/problems/<id:variant_id>/code/check")
@blueprint.input(OutputsIn, arg_name="body")
@blueprint.output(RunOut)
def check_code(variant_id: int, body: OutputsIn) -> RunOut:
    """Check your code's outputs, using no attempt"""
    return actions.check(db(), user(), variant_id, body.answers)


@blueprint.post("/problems/<id:variant_id>/code/submit")
@blueprint.input(OutputsIn, arg_name="body")
@blueprint.output(RunOut)
def submit_code(variant_id: int, body: OutputsIn) -> RunOut:
    """Submit your code's outputs

    In an exam they become the draft. The same outputs twice running are one attempt.
    """
    return actions.submit(db(), user(), variant_id, body.answers)


@blueprint.get("/problems/<id:variant_id>/code/runs/<id:run_id>")
@blueprint.output(RunOut)
def get_run(variant_id: int, run_id: int) -> RunOut:
    """Get the result of outputs that were waiting"""
    return actions.outcome(db(), user(), variant_id, run_id)


@blueprint.get("/sets/<id:set_id>/code")
@blueprint.doc(responses=FILE_REPLY)
def download_code(set_id: int) -> Response:
    """Download the code that your students submitted"""
    return sources.archive(db(), *find_set(db(), user(), set_id, "assistant"))
