"""A class's scores in one grid, and the preview of a file of them."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson
from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.grading.entry.schemas import ChangesIn, NoteIn, ScoreChange
from service.grading.entry.score_file import MOST_FAULTS, RefusedLinesError, ScoreFile
from service.grading.entry.scores import Scoreboard, ScoreMovedError, read_points
from service.people.roster.spreadsheets import MAX_FILE_BYTES
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import N_, _
from service.platform.schemas import validate
from service.platform.uploads import allow_uploads, uploaded
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import STAFF, add_entry
from service.platform.web.resending import repeatable
from service.platform.web.templating import points
from service.reports.gradebook.book import StudentRow
from service.reports.gradebook.schemas import Paging, StudentFilter
from service.sets.actions import find_set

blueprint = page_blueprint("score_grid")
add_entry("set", 84, "score_grid.grid", N_("Enter scores"), STAFF)
allow_uploads(blueprint, MAX_FILE_BYTES, "grid", "score_file")

PAGE_SIZE = 500


class _Line(NamedTuple):
    student: StudentRow
    stored: str
    """Its scores as the page shows them, which the form sends back to tell what its user edited."""
    boxes: list[tuple[int, str | None]]
    """Each question's id and text; no text where it takes no score."""


def _edits(form: Form) -> Iterator[tuple[str, int, int, str]]:
    """Each box that differs from what the page showed in it: its name, student, question, and that text."""
    columns = [int(each) if each.isdecimal() else 0 for each in form.value("columns")[:1000].split()]
    for name, stored in form.sent.items():
        if name.startswith("was-") and (member := name[4:14]).isdecimal():
            for question_id, shown in zip(columns, stored.split("/"), strict=False):
                box = f"s{member}-{question_id}"
                if form.sent.get(box, shown).strip() != shown:
                    yield box, int(member), question_id, shown


def _save(form: Form, board: Scoreboard) -> int:
    note, changes, refusal = form.read(NoteIn).note, [], None
    message = _("Nothing was saved. See the marked boxes.")
    for box, member_id, question_id, shown in _edits(form):
        try:
            scores = {"before": read_points(shown), "after": read_points(form.sent[box]), "note": note}
            changes.append(validate(ScoreChange, {"member_id": member_id, "question_id": question_id, **scores}))
            board.check(changes[-1])
        except (InvalidError, ConflictError) as error:
            form.errors[box], refusal = error.message, error
            question = board.questions.get(question_id)
            if not (question and member_id in board.rows and board.takes_score(member_id, question)):
                # Its box is gone from the page, so saving again leaves it out.
                message = _("Nothing was saved. %(cause)s Save again to keep the other scores.", cause=error.message)
    if refusal:
        raise (ConflictError if isinstance(refusal, ConflictError) else InvalidError)(message)
    return board.save(changes)


def _lines(form: Form, board: Scoreboard, page: int) -> Iterator[_Line]:
    """After a refusal, a box that its user left alone shows what is stored now."""
    typed = {box: form.sent[box] for box, *_rest in _edits(form)}
    for row in board.book.students[(page - 1) * PAGE_SIZE :][:PAGE_SIZE]:
        stored = ["" if each is None else points(each) for each in row.scores]
        boxes = [
            (asked.id, typed.get(f"s{row.id}-{asked.id}", text) if board.takes_score(row.id, asked) else None)
            for asked, text in zip(board.questions.values(), stored, strict=True)
        ]
        yield _Line(row, "/".join(stored), boxes)


def _saved(count: int, set_id: int, **query: str) -> ResponseReturnValue:
    flash(_("Scores saved: %(count)s.", count=count))
    return redirect(url_for(".grid", set_id=set_id, **query))  # type: ignore[arg-type]


@blueprint.route("/sets/<id:set_id>/scores/grid", methods=["GET", "POST"])
@repeatable
def grid(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    query = {name: text for name in ("section", "sort", "page") if (text := request.args.get(name))}
    chosen, form = validate(Paging, query), Form()
    if form.posted:
        with form.catching():
            return _saved(_save(form, Scoreboard(db(), actor, problem_set)), set_id, **query)
    board = Scoreboard(db(), actor, problem_set, StudentFilter(section=chosen.section, sort=chosen.sort))
    return form.page(
        "entry/grid.html",
        actor=actor,
        problem_set=problem_set,
        book=board.book,
        lines=list(_lines(form, board, chosen.page or 1)),
        chosen=chosen,
        pages=-(-len(board.rows) // PAGE_SIZE),
    )


def _confirmed(text: str) -> list[ScoreChange]:
    try:
        return validate(ChangesIn, {"changes": orjson.loads(text)}).changes
    except orjson.JSONDecodeError:
        raise InvalidError(_("This form is out of date. Reload the page and try again.")) from None


@blueprint.route("/sets/<id:set_id>/scores/file", methods=["GET", "POST"])
@repeatable
def score_file(set_id: int) -> ResponseReturnValue:
    """A file gets a preview, whose form sends back the changes that it showed."""
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    form, file, refused = Form(), None, None
    if form.posted:
        with form.catching():
            if "changes" in form.sent:
                board, changes = Scoreboard(db(), actor, problem_set), _confirmed(form.sent["changes"])
                try:
                    for change in changes:
                        board.check(change)
                    return _saved(board.save(changes), set_id)
                except ScoreMovedError:
                    raise ConflictError(_("Scores have changed since the preview. Choose the file again.")) from None
            try:
                file = ScoreFile(db(), actor, problem_set, uploaded(MAX_FILE_BYTES), form.read(NoteIn).note)
            except RefusedLinesError as error:
                refused = error.faults
                message = _("Nothing was saved. Correct the lines below, and choose the file again.")
                raise InvalidError(message) from None
    return form.page(
        "entry/file.html",
        actor=actor,
        problem_set=problem_set,
        outcome=file and file.outcome,
        changes=file and orjson.dumps([each.model_dump(exclude_defaults=True) for each in file.changes]).decode(),
        refused=refused,
        most_faults=MOST_FAULTS,
        most_listed=PAGE_SIZE,
        most=MAX_FILE_BYTES >> 20,
    )
