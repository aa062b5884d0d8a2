from service.grading.entry import sheets
from service.grading.entry.handing_back import hand_back
from service.grading.entry.schemas import ScoreFileOut, ScoreFileQuery, TakeBackIn, TypedSheet, TypedSheetIn
from service.grading.entry.score_file import ScoreFile
from service.people.roster.spreadsheets import MAX_FILE_BYTES
from service.platform.uploads import allow_uploads, uploaded
from service.platform.web.blueprints import api_blueprint, no_content
from service.platform.web.context import db, user
from service.platform.web.openapi import UPLOAD
from service.sets.actions import find_set

blueprint = api_blueprint("score_entry")
allow_uploads(blueprint, MAX_FILE_BYTES, "import_scores")

_SHEET = "/sets/<id:set_id>/sheets/<code>"


@blueprint.post("/sets/<id:set_id>/scores")
@blueprint.input(ScoreFileQuery, location="query", arg_name="query")
@blueprint.output(ScoreFileOut)
@blueprint.doc(extensions=UPLOAD)
def import_scores(set_id: int, query: ScoreFileQuery) -> ScoreFileOut:
    """Set scores from a CSV or xlsx file, such as the set's own download

    All of it is taken or none: 422 lists the `faults` by line. An empty cell changes nothing.
    """
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    file = ScoreFile(db(), actor, problem_set, uploaded(MAX_FILE_BYTES), query.note)
    if not query.preview:
        file.board.save(file.changes)
    return file.outcome


@blueprint.get(_SHEET)
@blueprint.output(TypedSheet)
def get_sheet(set_id: int, code: str) -> TypedSheet:
    """Get a printed sheet's boxes, and what has been typed in"""
    return sheets.sheet_view(db(), sheets.find_sheet(db(), *find_set(db(), user(), set_id), code))


@blueprint.put(_SHEET)
@blueprint.input(TypedSheetIn, arg_name="body")
@blueprint.output(TypedSheet)
def enter_sheet(set_id: int, code: str, body: TypedSheetIn) -> TypedSheet:
    """Type in a printed sheet's answers and have them marked, or mend an entry"""
    actor, problem_set = find_set(db(), user(), set_id)
    found = sheets.find_sheet(db(), actor, problem_set, code)
    sheets.enter_sheet(db(), actor, found, body)
    return sheets.sheet_view(db(), found)


@blueprint.delete(_SHEET)
@blueprint.input(TakeBackIn, location="query", arg_name="query")
@no_content
def take_back_sheet(set_id: int, code: str, query: TakeBackIn) -> None:
    """Take back an entry that was made under the wrong code or name"""
    actor, problem_set = find_set(db(), user(), set_id)
    sheets.take_back(db(), actor, sheets.find_sheet(db(), actor, problem_set, code), query)


@blueprint.post("/sets/<id:set_id>/hand-back")
@no_content
def hand_back_set(set_id: int) -> None:
    """Publish a set that was sat on paper as closed, so that students see their marks and cannot sit it online"""
    hand_back(db(), *find_set(db(), user(), set_id))
