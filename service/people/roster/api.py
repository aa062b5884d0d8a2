from flask import Response

from service.people.accounts.browsers import link_out
from service.people.accounts.schemas import LinkOut
from service.people.courses.access import find_member, find_student
from service.people.courses.models import Member
from service.people.courses.schemas import MembershipOut
from service.people.roster import duplicates, importing, invitations, members
from service.people.roster.files import invitation_list
from service.people.roster.reading import RosterFile
from service.people.roster.schemas import (
    AcceptIn,
    ImportIn,
    ImportOut,
    InvitationsIn,
    MailIn,
    MailOut,
    MatchesIn,
    MatchOut,
    PeoplePage,
    PeopleSearch,
    PersonChange,
    PersonIn,
    PersonOut,
    PreviewOut,
    ReadingChoices,
)
from service.people.roster.spreadsheets import MAX_FILE_BYTES
from service.platform.tables import FILE_REPLY
from service.platform.uploads import allow_uploads, uploaded
from service.platform.web.blueprints import api_blueprint, many
from service.platform.web.context import db, user
from service.platform.web.openapi import UPLOAD

blueprint = api_blueprint("people")
allow_uploads(blueprint, MAX_FILE_BYTES, "preview_roster", "import_roster")


def _actor(course_id: int) -> Member:
    return find_member(db(), user(), course_id, "assistant")


@blueprint.get("/courses/<id:course_id>/students")
@blueprint.input(PeopleSearch, location="query", arg_name="search")
@blueprint.output(PeoplePage)
def list_students(course_id: int, search: PeopleSearch) -> PeoplePage:
    """Find students, a hundred to a page"""
    total, students = members.search_students(db(), _actor(course_id), search)
    return PeoplePage.model_validate({"total": total, "people": students})


@blueprint.get("/courses/<id:course_id>/staff")
@blueprint.output(many(PersonOut))
def list_staff(course_id: int) -> list[Member]:
    """List instructors and assistants"""
    return members.staff_of(db(), _actor(course_id))


@blueprint.post("/courses/<id:course_id>/people")
@blueprint.input(PersonIn, arg_name="body")
@blueprint.output(PersonOut, status_code=201)
def add_person(course_id: int, body: PersonIn) -> Member:
    """Add a student or a member of staff"""
    return members.add_person(db(), _actor(course_id), body)


@blueprint.get("/courses/<id:course_id>/people/<id:member_id>")
@blueprint.output(PersonOut)
def get_person(course_id: int, member_id: int) -> Member:
    """Get a person"""
    actor = _actor(course_id)
    return (members.find_person if actor.role == "instructor" else find_student)(db(), actor, member_id)


@blueprint.put("/courses/<id:course_id>/people/<id:member_id>")
@blueprint.input(PersonChange, arg_name="body")
@blueprint.output(PersonOut)
def update_person(course_id: int, member_id: int, body: PersonChange) -> Member:
    """Change a person's details, section or role"""
    actor, person = members.instructor_and_person(db(), user(), course_id, member_id)
    members.update_person(db(), actor, person, body)
    return person


@blueprint.post("/courses/<id:course_id>/people/<id:member_id>/<any(drop, restore):change>")
@blueprint.output(PersonOut)
def drop_or_restore(course_id: int, member_id: int, change: str) -> Member:
    """Drop a person, keeping their work, or restore them"""
    actor, person = members.instructor_and_person(db(), user(), course_id, member_id)
    members.set_dropped(db(), actor, person, change == "drop")
    return person


@blueprint.post("/courses/<id:course_id>/people/<id:member_id>/invitation")
@blueprint.output(LinkOut, status_code=201)
def invite_person(course_id: int, member_id: int) -> LinkOut:
    """Make a one-time link that hands over a membership"""
    actor, person = members.instructor_and_person(db(), user(), course_id, member_id)
    return link_out("invitations.accept", invitations.invite(db(), actor, person))


@blueprint.post("/courses/<id:course_id>/invitations")
@blueprint.input(InvitationsIn, arg_name="body")
@blueprint.doc(responses=FILE_REPLY)
def invite_class(course_id: int, body: InvitationsIn) -> Response:
    """Make links for the students who have not joined, as a table"""
    return invitation_list(_actor(course_id), body)


@blueprint.post("/courses/<id:course_id>/invitations/mail")
@blueprint.input(MailIn, arg_name="body")
@blueprint.output(MailOut, status_code=202)
def mail_invitations(course_id: int, body: MailIn) -> MailOut:
    """Mail links to the students who have not joined, or to one person"""
    return invitations.mail_invitations(db(), _actor(course_id), body)


@blueprint.post("/invitations/accept")
@blueprint.input(AcceptIn, arg_name="body")
@blueprint.output(MembershipOut)
def accept_invitation(body: AcceptIn) -> Member:
    """Accept an invitation to a course"""
    return invitations.accept(db(), body.secret, user(), confirmed=body.confirm)


@blueprint.post("/courses/<id:course_id>/roster/preview")
@blueprint.doc(extensions=UPLOAD)
@blueprint.input(ReadingChoices, location="query", arg_name="choices")
@blueprint.output(PreviewOut)
def preview_roster(course_id: int, choices: ReadingChoices) -> PreviewOut:
    """See what a roster would change

    Send the CSV, TSV or xlsx file as the body, or as the form field `file`.
    """
    actor = find_member(db(), user(), course_id, "instructor")
    return importing.preview(db(), actor, RosterFile(uploaded(MAX_FILE_BYTES), choices.model_dump()))


@blueprint.post("/courses/<id:course_id>/roster")
@blueprint.input(ImportIn, arg_name="body")
@blueprint.output(ImportOut)
def import_roster(course_id: int, body: ImportIn) -> ImportOut:
    """Import a previewed roster, dropping those of the missing students whom you name"""
    return importing.import_roster(db(), _actor(course_id), body)


@blueprint.get("/courses/<id:course_id>/roster/matches")
@blueprint.output(many(MatchOut))
def list_matches(course_id: int) -> list[MatchOut]:
    """List students who joined by themselves and resemble a member on the roster"""
    return duplicates.likely_matches(db(), _actor(course_id))


@blueprint.post("/courses/<id:course_id>/roster/matches")
@blueprint.input(MatchesIn, arg_name="body")
@blueprint.output(many(MatchOut))
def confirm_matches(course_id: int, body: MatchesIn) -> list[MatchOut]:
    """Make each pair one member, and list the suggestions that remain"""
    actor = _actor(course_id)
    duplicates.confirm_matches(db(), actor, body)
    # Looking for the rest is slow, and must not hold the lock.
    db().commit()
    return duplicates.likely_matches(db(), actor)
