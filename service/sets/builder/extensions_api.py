from service.people.courses.access import find_member, find_student
from service.people.courses.models import Member
from service.platform.web.blueprints import api_blueprint, many, no_content
from service.platform.web.context import db, user
from service.sets.actions import find_set
from service.sets.builder import extensions
from service.sets.builder.schemas import ExtensionIn, ExtensionOut, ExtraTimeIn, StudentRef

blueprint = api_blueprint("extensions_and_exams")


@blueprint.get("/sets/<id:set_id>/extensions")
@blueprint.output(many(ExtensionOut))
def list_extensions(set_id: int) -> list[ExtensionOut]:
    """List a set's extensions"""
    return extensions.extensions_of(db(), *find_set(db(), user(), set_id))


@blueprint.put("/sets/<id:set_id>/extensions/<id:member_id>")
@blueprint.input(ExtensionIn, arg_name="body")
@blueprint.output(ExtensionOut)
def extend(set_id: int, member_id: int, body: ExtensionIn) -> ExtensionOut:
    """Give a student an extension, or change the given parts of the one that they have"""
    actor, problem_set = find_set(db(), user(), set_id)
    return extensions.extend(db(), actor, problem_set, find_student(db(), actor, member_id), body)


@blueprint.delete("/sets/<id:set_id>/extensions/<id:member_id>")
@no_content
def withdraw_extension(set_id: int, member_id: int) -> None:
    """Withdraw an extension"""
    actor, problem_set = find_set(db(), user(), set_id)
    extensions.withdraw_extension(db(), actor, problem_set, find_student(db(), actor, member_id))


@blueprint.get("/courses/<id:course_id>/extra-time")
@blueprint.output(many(StudentRef))
def list_extra_time(course_id: int) -> list[StudentRef]:
    """List the students who have extra time in exams"""
    return extensions.students_of(db(), find_member(db(), user(), course_id), Member.extra_time_percent > 0)


@blueprint.put("/courses/<id:course_id>/extra-time/<id:member_id>")
@blueprint.input(ExtraTimeIn, arg_name="body")
@blueprint.output(StudentRef)
def set_extra_time(course_id: int, member_id: int, body: ExtraTimeIn) -> Member:
    """Set a student's extra time for every exam"""
    actor = find_member(db(), user(), course_id)
    student = find_student(db(), actor, member_id)
    extensions.set_extra_time(db(), actor, student, body)
    return student
