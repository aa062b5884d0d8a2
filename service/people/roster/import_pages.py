"""Importing a roster, and matching its members to students who joined by themselves."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.people.courses.access import find_member
from service.people.roster import duplicates, importing
from service.people.roster.pair_form import chosen_pairs
from service.people.roster.reading import RosterFile
from service.people.roster.schemas import ImportIn, MatchesIn, ReadingChoices
from service.people.roster.spreadsheets import MAX_FILE_BYTES
from service.platform.i18n import _
from service.platform.uploads import ENCODINGS, allow_uploads, uploaded
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.resending import repeatable

blueprint = page_blueprint("roster")
# The preview carries the file as base64, so that it can be read again in another way.
allow_uploads(blueprint, MAX_FILE_BYTES * 4 // 3, "upload")
allow_uploads(blueprint, MAX_FILE_BYTES, "apply")


def _sent_file() -> bytes:
    with suppress(ValueError):
        if carried := urlsafe_b64decode(request.form.get("carried_file", "")):
            return carried
    return uploaded(MAX_FILE_BYTES)


@blueprint.route("/courses/<id:course_id>/roster", methods=["GET", "POST"])
@repeatable
def upload(course_id: int) -> ResponseReturnValue:
    actor, form = find_member(db(), user(), course_id, "instructor"), Form()
    file = preview = None
    if form.posted:
        with form.catching():
            file = RosterFile(_sent_file(), form.read(ReadingChoices).model_dump())
            preview = importing.preview(db(), actor, file)
    if file is None:
        return form.page("roster/upload.html", actor=actor, most=MAX_FILE_BYTES >> 20)
    reading = {"layout": file.layout, "carried_file": urlsafe_b64encode(file.data).decode(), "encodings": ENCODINGS}
    return form.page("roster/preview.html", actor=actor, preview=preview, **reading)


@blueprint.post("/courses/<id:course_id>/roster/import")
def apply(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "instructor")
    done = importing.import_roster(db(), actor, Form().read(ImportIn, drop=request.form.getlist("drop")))
    db().commit()
    flash(_("Added %(added)s, updated %(updated)s, restored %(restored)s, dropped %(dropped)s.", **done.model_dump()))
    next_page = ".matches" if duplicates.likely_matches(db(), actor) else "people.everyone"
    return redirect(url_for(next_page, course_id=course_id))


@blueprint.route("/courses/<id:course_id>/roster/matches", methods=["GET", "POST"])
def matches(course_id: int) -> ResponseReturnValue:
    actor, form = find_member(db(), user(), course_id, "instructor"), Form()
    if form.posted:
        with form.catching():
            pairs = chosen_pairs("joined", "listed")
            duplicates.confirm_matches(db(), actor, form.read(MatchesIn, pairs=pairs))
            flash(_("Matched: %(count)s", count=len(pairs)))
            return redirect(url_for("people.everyone", course_id=course_id))
    likely, unmatched = duplicates.likely_matches(db(), actor), duplicates.matchable(db(), actor)
    return form.page("roster/matches.html", actor=actor, matches=likely, unmatched=unmatched)
