from apiflask import FileSchema
from werkzeug import Response

from service.people.courses.access import find_member
from service.platform.web.blueprints import api_blueprint, many
from service.platform.web.context import db, user
from service.sets import actions, ready_made
from service.sets.files import download_set
from service.sets.models import ProblemSet
from service.sets.schemas import ReadyMadeOut, SetIn, SetOut, SetSummary

blueprint = api_blueprint("problem_sets")


@blueprint.get("/courses/<id:course_id>/sets")
@blueprint.output(many(SetSummary))
def list_sets(course_id: int) -> list[ProblemSet]:
    """List a course's problem sets"""
    return list(actions.sets_of(db(), find_member(db(), user(), course_id)))


@blueprint.post("/courses/<id:course_id>/sets")
@blueprint.input(SetIn, arg_name="body")
@blueprint.output(SetOut, status_code=201)
def create_set(course_id: int, body: SetIn) -> ProblemSet:
    """Create a problem set"""
    return actions.create_set(db(), find_member(db(), user(), course_id), body)


@blueprint.get("/sets/<id:set_id>")
@blueprint.output(SetOut)
def get_set(set_id: int) -> ProblemSet:
    """Get a problem set with its questions, as staff"""
    return actions.find_set(db(), user(), set_id, "assistant")[1]


@blueprint.post("/sets/<id:set_id>/copy")
@blueprint.output(SetOut, status_code=201)
def copy_set(set_id: int) -> ProblemSet:
    """Duplicate a set as a draft"""
    return actions.copy_set(db(), *actions.find_set(db(), user(), set_id))


@blueprint.get("/sets/<id:set_id>/file")
@blueprint.output(FileSchema(), content_type="application/yaml")
def get_set_file(set_id: int) -> Response:
    """Download a set as YAML, keys included"""
    return download_set(actions.find_set(db(), user(), set_id, "assistant")[1])


@blueprint.get("/courses/<id:course_id>/ready-made-sets")
@blueprint.output(many(ReadyMadeOut))
def list_ready_made_sets(course_id: int) -> list[ReadyMadeOut]:
    """List the sets that come with Gatework"""
    return ready_made.ready_made_sets(find_member(db(), user(), course_id))


@blueprint.post("/courses/<id:course_id>/ready-made-sets/<name>")
@blueprint.output(SetOut, status_code=201)
def add_ready_made_set(course_id: int, name: str) -> ProblemSet:
    """Add a ready-made set to the course as a draft"""
    return ready_made.add_ready_made(db(), find_member(db(), user(), course_id), name)
