from flask import Response

from service.grading.uploads import actions
from service.grading.uploads.converting import MAX_UPLOAD_BYTES
from service.grading.uploads.schemas import PartQuery, UploadOut
from service.platform.tables import FILE_REPLY
from service.platform.uploads import allow_uploads, uploaded
from service.platform.web.blueprints import api_blueprint
from service.platform.web.context import db, user
from service.platform.web.openapi import UPLOAD
from service.sets.images import image_response

blueprint = api_blueprint("uploads")
allow_uploads(blueprint, MAX_UPLOAD_BYTES, "add_pages")


@blueprint.post("/problems/<id:variant_id>/pages")
@blueprint.input(PartQuery, location="query", arg_name="query")
@blueprint.output(UploadOut, status_code=201)
@blueprint.doc(extensions=UPLOAD)
def add_pages(variant_id: int, query: PartQuery) -> UploadOut:
    """Add a photo or PDF, sent as the body, to your draft

    The part's answer is the names of its pages, with spaces between them. Submit it as you would any other.
    """
    return actions.add_pages(db(), user(), variant_id, query.part, uploaded(MAX_UPLOAD_BYTES))


@blueprint.get("/problems/<id:variant_id>/pages/<name>")
@blueprint.doc(responses=FILE_REPLY)
def get_page(variant_id: int, name: str) -> Response:
    """Get a page of uploaded work, as a JPEG"""
    return image_response(actions.find_page(db(), user(), variant_id, name))
