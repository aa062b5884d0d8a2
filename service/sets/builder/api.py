from apiflask import FileSchema
from flask import Response

from service.people.courses.access import find_member
from service.platform.uploads import uploaded
from service.platform.web.blueprints import api_blueprint, many, no_content
from service.platform.web.context import db, user
from service.platform.web.openapi import UPLOAD
from service.sets import images
from service.sets.actions import create_set, find_question, find_set
from service.sets.builder import importing, previews, questions, sets
from service.sets.builder.image_access import find_image
from service.sets.builder.revising import end_own_trial
from service.sets.builder.schemas import (
    AdditionQuery,
    FileUpdate,
    KindOut,
    PoolsChange,
    PreviewIn,
    PublicationQuery,
    QuestionChange,
    ReleaseIn,
    RulesChange,
    VariantPreviewOut,
)
from service.sets.files import MAX_FILE_BYTES
from service.sets.models import ProblemSet, Question
from service.sets.schemas import ImageOut, QuestionIn, QuestionOut, SetOut

blueprint = api_blueprint("building_sets")


@blueprint.get("/courses/<id:course_id>/kinds")
@blueprint.output(many(KindOut))
def list_kinds(course_id: int) -> list[KindOut]:
    """List the kinds of problem with their options"""
    return previews.kinds_on_offer(find_member(db(), user(), course_id))


@blueprint.post("/courses/<id:course_id>/preview")
@blueprint.input(PreviewIn, arg_name="body")
@blueprint.output(VariantPreviewOut)
def preview(course_id: int, body: PreviewIn) -> VariantPreviewOut:
    """Draw a variant with its key, and mark sample answers"""
    return previews.preview(db(), find_member(db(), user(), course_id), body)


@blueprint.patch("/sets/<id:set_id>")
@blueprint.input(RulesChange, arg_name="body")
@blueprint.output(SetOut)
def change_rules(set_id: int, body: RulesChange) -> ProblemSet:
    """Change a set's title or rules

    When homework becomes an exam, release rules that the call does not change become `closed`.
    """
    actor, problem_set = find_set(db(), user(), set_id)
    sets.change_rules(db(), actor, problem_set, body)
    return problem_set


@blueprint.delete("/sets/<id:set_id>")
@no_content
def delete_set(set_id: int) -> None:
    """Delete a set that no student has worked on"""
    sets.delete_set(db(), *find_set(db(), user(), set_id))


@blueprint.post("/sets/<id:set_id>/publish")
@blueprint.input(PublicationQuery, location="query", arg_name="wish")
@blueprint.output(SetOut)
def publish(set_id: int, wish: PublicationQuery) -> ProblemSet:
    """Show a set to students"""
    actor, problem_set = find_set(db(), user(), set_id)
    sets.publish(db(), actor, problem_set, wish)
    return problem_set


@blueprint.post("/sets/<id:set_id>/unpublish")
@blueprint.output(SetOut)
def unpublish(set_id: int) -> ProblemSet:
    """Hide a set from students, keeping their work"""
    actor, problem_set = find_set(db(), user(), set_id)
    sets.unpublish(db(), actor, problem_set)
    return problem_set


@blueprint.post("/sets/<id:set_id>/release")
@blueprint.input(ReleaseIn, arg_name="body")
@blueprint.output(SetOut)
def release(set_id: int, body: ReleaseIn) -> ProblemSet:
    """Release marks and feedback now"""
    actor, problem_set = find_set(db(), user(), set_id)
    sets.release_now(db(), actor, problem_set, body)
    return problem_set


@blueprint.delete("/sets/<id:set_id>/trial")
@no_content
def end_trial(set_id: int) -> None:
    """As staff, discard your own try at a set"""
    end_own_trial(db(), *find_set(db(), user(), set_id))


@blueprint.post("/courses/<id:course_id>/set-files")
@blueprint.doc(extensions=UPLOAD)
@blueprint.output(SetOut, status_code=201)
def import_set(course_id: int) -> ProblemSet:
    """Create a draft from a YAML file

    422 lists its `faults` by line.
    """
    actor = find_member(db(), user(), course_id, "instructor")
    return create_set(db(), actor, importing.read_for_course(actor, uploaded(MAX_FILE_BYTES)).as_new_set())


@blueprint.put("/sets/<id:set_id>/file")
@blueprint.doc(extensions=UPLOAD)
@blueprint.input(FileUpdate, location="query", arg_name="query")
@blueprint.output(SetOut)
def update_from_file(set_id: int, query: FileUpdate) -> ProblemSet:
    """Update a set from a YAML file

    422 lists its `faults` by line.
    """
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    importing.update_set(db(), actor, problem_set, importing.read_for_course(actor, uploaded(MAX_FILE_BYTES)), query)
    return problem_set


@blueprint.post("/sets/<id:set_id>/questions")
@blueprint.input(QuestionIn, arg_name="body")
@blueprint.input(AdditionQuery, location="query", arg_name="wish")
@blueprint.output(QuestionOut, status_code=201)
def add_question(set_id: int, body: QuestionIn, wish: AdditionQuery) -> Question:
    """Add a question at the end of a set"""
    return questions.add_question(db(), *find_set(db(), user(), set_id), body, wish)


@blueprint.patch("/sets/<id:set_id>/pools")
@blueprint.input(PoolsChange, arg_name="body")
@blueprint.output(SetOut)
def change_pools(set_id: int, body: PoolsChange) -> ProblemSet:
    """Put questions into pools, and say how many of each pool a student is asked"""
    actor, problem_set = find_set(db(), user(), set_id)
    questions.change_pools(db(), actor, problem_set, body)
    return problem_set


@blueprint.get("/sets/<id:set_id>/removed-questions")
@blueprint.output(many(QuestionOut))
def list_removed_questions(set_id: int) -> list[Question]:
    """List the questions that can be restored"""
    return list(questions.removed_questions(db(), find_set(db(), user(), set_id, "assistant")[1]))


@blueprint.patch("/questions/<id:question_id>")
@blueprint.input(QuestionChange, arg_name="body")
@blueprint.output(QuestionOut)
def change_question(question_id: int, body: QuestionChange) -> Question:
    """Change a question's options, points or position

    New options reach only students who do not have the problem yet, unless they change nothing but its words.
    """
    actor, question = find_question(db(), user(), question_id, "instructor")
    questions.change_question(db(), actor, question, body)
    return question


@blueprint.delete("/questions/<id:question_id>")
@no_content
def remove_question(question_id: int) -> None:
    """Take a question out of its set, keeping the work on it"""
    questions.remove_question(db(), *find_question(db(), user(), question_id, "instructor"))


@blueprint.post("/questions/<id:question_id>/restore")
@blueprint.input(AdditionQuery, location="query", arg_name="wish")
@blueprint.output(QuestionOut)
def restore_question(question_id: int, wish: AdditionQuery) -> Question:
    """Put a removed question back"""
    actor, question = find_question(db(), user(), question_id, "instructor")
    questions.restore_question(db(), actor, question, wish)
    return question


@blueprint.post("/questions/<id:question_id>/copy")
@blueprint.input(AdditionQuery, location="query", arg_name="wish")
@blueprint.output(QuestionOut, status_code=201)
def copy_question(question_id: int, wish: AdditionQuery) -> Question:
    """Duplicate a question"""
    return questions.copy_question(db(), *find_question(db(), user(), question_id, "instructor"), wish)


@blueprint.post("/courses/<id:course_id>/images")
@blueprint.doc(extensions=UPLOAD)
@blueprint.output(ImageOut, status_code=201)
def add_image(course_id: int) -> ImageOut:
    """Upload a PNG, JPEG, GIF or WebP image for the course's texts"""
    return images.add_image(db(), find_member(db(), user(), course_id, "instructor"), uploaded(images.MAX_IMAGE_BYTES))


@blueprint.get("/images/<name>")
@blueprint.output(FileSchema(), content_type="application/octet-stream")
def get_image(name: str) -> Response:
    """Get an image that a text shows you

    The reply's Content-Type is that of the image.
    """
    return images.image_response(find_image(db(), user(), name))
