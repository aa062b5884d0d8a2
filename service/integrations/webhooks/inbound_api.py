"""The signed endpoints. They read the body themselves, since the signature covers its exact bytes."""

from apiflask import APIBlueprint
from flask import Response, jsonify, request

from problems import GradeRequest
from service.integrations.webhooks import calls, course_calls
from service.integrations.webhooks.models import CourseSecret
from service.integrations.webhooks.schemas import GradeCall, GradeReply, PaperCall, PaperReply, SiteGradeReply
from service.platform.web.context import db, site
from service.platform.web.openapi import signed_body

blueprint = APIBlueprint("inbound", __name__, url_prefix="/webhooks", tag="Signed webhooks")


def _signed_with(secrets: list[str]) -> calls.Signed:
    return calls.verify(request.path, secrets, request.headers, request.get_data())


def _signed_for(course_id: int) -> calls.Signed:
    signing = db().get(CourseSecret, course_id)
    return _signed_with(signing.secrets(db().now) if signing else [])


@blueprint.post("/grade")
@blueprint.doc(extensions=signed_body(GradeRequest))
@blueprint.output(SiteGradeReply)
def grade() -> Response:
    """Grade and store any problem

    The body is a line of `gatework grade`, signed with the site's secret.
    """
    call = _signed_with([site().secret("webhook")])
    with site().engine.begin() as connection:
        return jsonify(calls.grade_for_site(site(), connection, call))


@blueprint.post("/courses/<id:course_id>/paper")
@blueprint.doc(extensions=signed_body(PaperCall))
@blueprint.output(PaperReply)
def paper(course_id: int) -> Response:
    """Get a student's variants of a set, without the key

    Signed with the course's secret.
    """
    return jsonify(
        course_calls.answer_once(db(), course_id, _signed_for(course_id), PaperCall, course_calls.show_paper)
    )


@blueprint.post("/courses/<id:course_id>/grade")
@blueprint.doc(extensions=signed_body(GradeCall))
@blueprint.output(GradeReply)
def grade_in_course(course_id: int) -> Response:
    """Submit a student's answers under the set's rules

    Signed with the course's secret.
    """
    return jsonify(course_calls.answer_once(db(), course_id, _signed_for(course_id), GradeCall, course_calls.grade))
