from service.integrations.lti import contexts, duplicates, links, platforms, status
from service.integrations.lti.models import Platform
from service.integrations.lti.schemas import (
    CodeOut,
    ConnectionOut,
    DuplicatesIn,
    DuplicatesOut,
    InvitationIn,
    InvitationOut,
    PlatformIn,
    PlatformOut,
    ToolOut,
)
from service.people.courses.access import find_member
from service.people.courses.models import Member
from service.platform.web.blueprints import api_blueprint, many, no_content
from service.platform.web.context import db, user
from service.sets.actions import find_set

blueprint = api_blueprint("lti")


@blueprint.get("/lti/tool")
@blueprint.output(ToolOut)
def get_tool() -> ToolOut:
    """Get the addresses to give an LMS"""
    return platforms.describe_tool(db(), user())


@blueprint.post("/lti/tool/rotate-key")
@blueprint.output(ToolOut)
def rotate_tool_key() -> ToolOut:
    """Sign with the next key"""
    platforms.rotate_key(db(), user())
    return platforms.describe_tool(db(), user())


@blueprint.post("/lti/registration-links")
@blueprint.input(InvitationIn, arg_name="body")
@blueprint.output(InvitationOut, status_code=201)
def create_registration_link(body: InvitationIn) -> InvitationOut:
    """Make a one-time link for dynamic registration"""
    return InvitationOut(url=platforms.invite(db(), user(), body))


@blueprint.get("/lti/platforms")
@blueprint.output(many(PlatformOut))
def list_platforms() -> list[Platform]:
    """List the registered platforms"""
    return list(platforms.all_platforms(db(), user()))


@blueprint.post("/lti/platforms")
@blueprint.input(PlatformIn, arg_name="body")
@blueprint.output(PlatformOut, status_code=201)
def add_platform(body: PlatformIn) -> Platform:
    """Register a platform by hand"""
    return platforms.add_platform(db(), user(), body)


@blueprint.put("/lti/platforms/<id:platform_id>")
@blueprint.input(PlatformIn, arg_name="body")
@blueprint.output(PlatformOut)
def update_platform(platform_id: int, body: PlatformIn) -> Platform:
    """Change a registration, or switch it off"""
    return platforms.update_platform(db(), user(), platform_id, body)


@blueprint.delete("/lti/platforms/<id:platform_id>")
@no_content
def remove_platform(platform_id: int) -> None:
    """Remove a registration that has no courses"""
    platforms.remove_platform(db(), user(), platform_id)


def _connection(actor: Member) -> ConnectionOut:
    return status.describe(db(), contexts.find_connection(db(), actor))


@blueprint.get("/courses/<id:course_id>/lms")
@blueprint.output(ConnectionOut)
def get_lms_connection(course_id: int) -> ConnectionOut:
    """Get the state of a course's roster and grades in its LMS"""
    return _connection(find_member(db(), user(), course_id))


@blueprint.delete("/courses/<id:course_id>/lms")
@no_content
def disconnect_lms(course_id: int) -> None:
    """Disconnect the LMS and drop its people"""
    contexts.disconnect(db(), find_member(db(), user(), course_id))


@blueprint.post("/courses/<id:course_id>/lms/code")
@blueprint.output(CodeOut, status_code=201)
def create_course_code(course_id: int) -> CodeOut:
    """Make a one-time code with which a course in an LMS connects to this one, or copies it"""
    return contexts.issue_code(db(), find_member(db(), user(), course_id))


@blueprint.post("/courses/<id:course_id>/lms/sync")
@blueprint.output(ConnectionOut, status_code=202)
def sync_with_lms(course_id: int) -> ConnectionOut:
    """Read the roster and the gradebook's columns now"""
    actor = find_member(db(), user(), course_id)
    status.sync_now(db(), actor)
    return _connection(actor)


@blueprint.post("/courses/<id:course_id>/lms/retry")
@blueprint.output(ConnectionOut, status_code=202)
def retry_lms_grades(course_id: int) -> ConnectionOut:
    """Send the grades that failed again"""
    actor = find_member(db(), user(), course_id)
    status.retry_failures(db(), actor)
    return _connection(actor)


@blueprint.get("/courses/<id:course_id>/lms/doubles")
@blueprint.output(DuplicatesOut)
def list_duplicates(course_id: int) -> DuplicatesOut:
    """List students who seem to be in the course twice, once from the LMS"""
    return duplicates.find_duplicates(db(), find_member(db(), user(), course_id))


@blueprint.post("/courses/<id:course_id>/lms/doubles")
@blueprint.input(DuplicatesIn, arg_name="body")
@no_content
def merge_duplicates(course_id: int, body: DuplicatesIn) -> None:
    """Make each pair one member, who then comes in through the LMS"""
    duplicates.merge_duplicates(db(), find_member(db(), user(), course_id), body)


@blueprint.post("/sets/<id:set_id>/lms/column")
@blueprint.output(ConnectionOut, status_code=201)
def add_lms_column(set_id: int) -> ConnectionOut:
    """Give a set a column in the LMS's gradebook"""
    actor, problem_set = find_set(db(), user(), set_id)
    links.add_column(db(), actor, problem_set)
    return _connection(actor)


@blueprint.post("/sets/<id:set_id>/lms/send")
@blueprint.output(ConnectionOut, status_code=202)
def send_lms_grades(set_id: int) -> ConnectionOut:
    """Send all of a set's grades again"""
    actor, problem_set = find_set(db(), user(), set_id)
    status.send_again(db(), actor, problem_set)
    return _connection(actor)
