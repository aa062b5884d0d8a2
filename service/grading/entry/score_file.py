"""A file of scores: a set's own download as a spreadsheet has saved it again, or another tool's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from sqlalchemy import select

from service.attempts.models import AuditEntry, Override, Variant
from service.attempts.scoring import standings, tallies
from service.grading.entry.columns import read_columns
from service.grading.entry.schemas import FileChange, ScoreChange, ScoreFileOut
from service.grading.entry.scores import Scoreboard, look_alike, read_points
from service.grading.entry.student_lookup import Register
from service.people.courses.models import Member
from service.people.roster import headers
from service.people.roster.cells import BadCellError, join_name, read_email, read_student_id, tidy
from service.people.roster.remarks import is_remark
from service.people.roster.spreadsheets import read_sheets, refusal
from service.platform.db import Json
from service.platform.errors import InvalidError, RefusalError
from service.platform.i18n import _
from service.platform.rounding import round_half_up
from service.platform.schemas import validate
from service.platform.site import Db
from service.platform.uploads import on_line
from service.reports.gradebook.book import StudentRow
from service.sets.models import ProblemSet, Question

MOST_FAULTS = 50
"""That one refusal lists."""
_HALF_A_HUNDREDTH = 0.00501


class RefusedLinesError(InvalidError):
    def __init__(self, faults: Sequence[tuple[int, str]]) -> None:
        super().__init__(on_line(*faults[0]), "file")
        self.faults = faults

    def details(self) -> Json:
        listed = [{"line": line, "error": cause} for line, cause in self.faults[:MOST_FAULTS]]
        return {"faults": listed, "fault_count": len(self.faults)}


def _table(data: bytes) -> tuple[headers.Header, list[headers.FileRow]]:
    """Of the first sheet that names people."""
    for rows in read_sheets(data, "", "").rows.values():
        filled = [row for row in rows if any(cell.strip() for cell in row.cells)]
        if filled and (header := headers.find_header(filled, {})).names_people:
            return header, [row for row in filled if row.line > header.row.line and row.cells != header.row.cells]
    raise refusal(_("No column says whose scores these are. Head one with Student ID, Email or Name."))


def _cell(row: headers.FileRow, index: int | None) -> str:
    return row.cells[index].strip() if index is not None and index < len(row.cells) else ""


class ScoreFile:
    """An empty cell changes nothing, so several markers can each fill their own rows of one download."""

    def __init__(self, db: Db, actor: Member, problem_set: ProblemSet, data: bytes, note: str | None) -> None:
        self._db, self._actor, self._note = db, actor, note
        self.board = Scoreboard(db, actor, problem_set)
        self._header, rows = _table(data)
        self._columns = read_columns(self._header, problem_set)
        self._register = Register(self.board.rows.values())
        self._faults: list[tuple[int, str]] = []
        self._lines: dict[int, int] = {}
        self.changes: list[ScoreChange] = []
        self.outcome = ScoreFileOut(
            changes=[], outdated=[], unchanged=0, ignored_columns=self._columns.ignored, ignored_lines=[]
        )
        for row in rows:
            with self._noting_faults(row):
                self._read(row)
        if self._faults:
            raise RefusedLinesError(self._faults)

    @contextmanager
    def _noting_faults(self, row: headers.FileRow, question: Question | None = None) -> Iterator[None]:
        try:
            yield
        except (RefusalError, BadCellError) as error:
            cause = error.message if isinstance(error, RefusalError) else str(error)
            if question:
                cause = _("Problem %(number)s: %(cause)s", number=question.position, cause=cause)
            self._faults.append((row.line, cause))

    def _student(self, row: headers.FileRow, scores: dict[Question, float]) -> StudentRow | None:
        """None for a row of totals or averages."""
        cells = {column: tidy(_cell(row, index)) for column, index in self._header.columns.items()}
        student_id, email = cells.get("student_id", ""), cells.get("email", "")
        with suppress(BadCellError):
            student_id = read_student_id(student_id) or ""
        with suppress(BadCellError):
            email = read_email(email or cells.get("login", "")) or ""
        name = cells.get("name") or join_name(cells.get("first_name", ""), cells.get("last_name", ""))
        found = self._register.by_cells(student_id, email, name, cells.get("section", ""))
        who = ", ".join(filter(None, (name, cells.get("student_id"), email))) or "–"
        if not found and is_remark(row, self._header, after_gap=False):
            return None
        if not found:
            raise InvalidError(_("None of your students is “%(who)s”. Correct the row, or delete it.", who=who))
        if len(found) > 1:
            # Of namesakes, one whose scores these already are needs no choosing.
            found = [
                each
                for each in found
                if each.id not in self._lines
                and all(look_alike(self.board.score(each.id, asked.id), score) for asked, score in scores.items())
            ]
        if not found:
            raise InvalidError(_("Several students are “%(who)s”. Tell them apart by student ID.", who=who))
        if (first := self._lines.setdefault(found[0].id, row.line)) != row.line:
            raise InvalidError(_("“%(who)s” is on line %(line)s too.", who=who, line=first))
        return found[0]

    def _total(self, row: headers.FileRow) -> float | None:
        with suppress(InvalidError):
            return read_points(_cell(row, self._columns.total))
        return None

    def _read(self, row: headers.FileRow) -> None:
        if any(cell.strip() for cell in row.cells[len(self._header.row.cells) :]):
            raise InvalidError(_("This row has more cells than the header. Is a decimal comma splitting a score?"))
        scores, faults = {}, len(self._faults)
        for question, index in self._columns.scores.items():
            with self._noting_faults(row, question):
                if (score := read_points(tidy(_cell(row, index)))) is not None:
                    scores[question] = score
        noted = any(_cell(row, index) for index in self._columns.notes.values())
        if not (scores or noted or self._total(row)):
            return
        if (student := self._student(row, scores)) is None:
            del self._faults[faults:]
            self.outcome.ignored_lines.append(row.line)
            return
        if not scores and len(self._faults) == faults and not (noted or look_alike(self._total(row), student.total)):
            raise InvalidError(_("This row has a total but no scores. Give each problem's points."))
        outdated = self._outdated(student, scores, self._total(row))
        for question in self.board.questions.values():
            with self._noting_faults(row, question):
                self._compare(row, student, question, scores.get(question), outdated=question in outdated)

    def _compare(
        self, row: headers.FileRow, student: StudentRow, question: Question, score: float | None, *, outdated: bool
    ) -> None:
        now, note = self.board.score(student.id, question.id), _cell(row, self._columns.notes.get(question))
        if score is None or look_alike(now, score):
            override = self._overrides.get((student.id, question.id)) if note else None
            if note and not override:
                raise InvalidError(_("A note goes only with a score that is set by hand."))
            if not override or override.reason == note:
                self.outcome.unchanged += score is not None
                return
            score = now
        where = {"member_id": student.id, "question_id": question.id}
        change = validate(ScoreChange, where | {"before": now, "after": score, "note": note or self._note})
        listed = FileChange(line=row.line, name=student.name, **dict(change))
        if outdated:
            self.outcome.outdated.append(listed)
        else:
            self.board.check(change)
            self.changes.append(change)
            self.outcome.changes.append(listed)

    def _outdated(self, student: StudentRow, scores: dict[Question, float], total: float | None) -> set[Question]:
        """The cells that were right when the file was downloaded: the student once had them, and its total agrees."""
        if total is None or not self._columns.downloaded:
            return set()
        now = {question: self.board.score(student.id, question.id) for question in scores}
        former = {
            question
            for question, score in scores.items()
            if now[question] is not None
            and not look_alike(now[question], score)
            and round_half_up(score) in self._former_scores[student.id, question.id]
        }
        then = sum(scores[question] if question in former else now[question] or 0 for question in scores)
        return former if abs(then - total) <= _HALF_A_HUNDREDTH * (len(scores) + 1) else set()

    @cached_property
    def _overrides(self) -> dict[tuple[int, int | None], Override]:
        made = select(Variant.member_id, Variant.question_id, Override).join(Override)
        rows = self._db.execute(made.where(Variant.question_id.in_(self.board.questions)))
        return {(member_id, question_id): override for member_id, question_id, override in rows}

    @cached_property
    def _former_scores(self) -> dict[tuple[int, int], set[float]]:
        """By student and problem. None where this marker set the score, so that they can undo a file."""
        db, board = self._db, self.board
        asked = Variant.question_id.in_(board.questions)
        shares = defaultdict(list)
        for attempt in tallies(db, asked):
            standing = standings(board.problem_set, [attempt._replace(override=None, void=False)])
            shares[attempt.variant_id].append(standing[attempt.sitting_id][attempt.variant_id].score)
        for variant_id, before in db.execute(select(Variant.id, AuditEntry.before).join(AuditEntry).where(asked)):
            shares[variant_id].append(before)
        former = defaultdict(set)
        owners = select(Variant.id, Variant.member_id, Question.id, Question.points).join(Variant.question)
        for variant_id, member_id, question_id, out_of in db.execute(owners.where(asked)):
            override = self._overrides.get((member_id, question_id))
            if not override or override.at_least or override.author_id != self._actor.id:
                points = (round_half_up(share * out_of) for share in shares[variant_id] if share is not None)
                former[member_id, question_id] = set(points)
        return former
