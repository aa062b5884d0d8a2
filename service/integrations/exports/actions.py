"""Drawing a set's pools, saying what a format loses, and writing the file."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Mapping

from flask import Response

import problems
from service.integrations.exports.blanks import BlankMaker
from service.integrations.exports.canvas import CanvasGroups, CanvasVersions
from service.integrations.exports.losses import CannotCarryError, notes
from service.integrations.exports.markup import portable
from service.integrations.exports.moodle import Moodle
from service.integrations.exports.pools import ExportedVariant, FormatWriter, Pool, one_of
from service.integrations.exports.schemas import DownloadChoices, ExportChoices, Format, PoolOut, ReportOut
from service.people.courses.access import require
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.platform.tables import download
from service.reports.printing.seeded import draw_question
from service.reports.printing.tracking import ProgressTracker
from service.sets.actions import describe_set
from service.sets.images import images_in
from service.sets.models import Image, ProblemSet
from service.sets.schemas import QuestionIn, SetIn

MOST_BLANKS = 40_000
"""In one file. Its size, and the time to write and to import it, follow this count."""

_WRITERS: dict[Format, type[FormatWriter]] = {
    "moodle": Moodle,
    "canvas": CanvasGroups,
    "canvas-versions": CanvasVersions,
}


class LeftOutError(ConflictError):
    def __init__(self, message: str, report: ReportOut) -> None:
        super().__init__(message)
        self.report = report

    def details(self) -> Json:
        return self.report.model_dump()


class Export:
    def __init__(
        self,
        recipe: SetIn,
        convention: problems.Convention,
        file_format: Format,
        choices: ExportChoices,
        images: Mapping[str, Image] | None = None,
    ) -> None:
        title, text = (problems.Text.of(each).render(choices.language) for each in (recipe.title, recipe.instructions))
        self.writer = _WRITERS[file_format](title, portable(problems.markdown(text)), choices, images or {})
        self.pools: list[Pool] = []
        self._questions, self._convention, self._choices = recipe.questions, convention, choices
        self._draws, self._blanks = recipe.pools, 0

    def draw(self, track: ProgressTracker = iter) -> ReportOut:
        self.pools = [self._pool(number, question) for number, question in enumerate(track(self._questions), 1)]
        return ReportOut(
            problems=[
                PoolOut(number=p.number, title=p.title, points=p.points, variants=len(p.items), notes=notes(p.losses))
                for p in self.pools
            ]
        )

    def _pool(self, number: int, question: QuestionIn) -> Pool:
        choices = self._choices
        drawn = draw_question(question, number, self._convention, choices.seed, choices.count)
        distinct = list({each.given.model_dump_json(): each for each in drawn}.values())
        reader = BlankMaker(choices, self.writer.resolution, names_slips=self.writer.names_slips)
        pool = Pool(number, drawn[0].heading.render(choices.language), question.points, [], reader.losses)
        try:
            pool.items = [self._item(reader, problem) for problem in distinct]
            pool.losses |= self.writer.inspect(pool)
            if self._draws.get(question.pool or "", 0) > 1:
                pool.losses.add("pooled")
        except CannotCarryError as error:
            pool.items, pool.losses = [], {error.loss}
        return pool

    def _item(self, reader: BlankMaker, problem: problems.AnyProblem) -> ExportedVariant:
        parts = reader.read(problem)
        self._blanks += sum(len(asked.blanks) for asked in parts)
        if self._blanks > MOST_BLANKS:
            message = _("A file holds at most %(most)s answer boxes. Ask for fewer variants.", most=MOST_BLANKS)
            raise InvalidError(message, "count")
        return ExportedVariant(problem, portable(problem.statement(reader.language)), parts)

    def _one_for_each_draw(self) -> list[Pool]:
        """Neither system can draw k different problems, so a set's pool of them becomes k groups that each give one."""
        groups: dict[object, list[Pool]] = defaultdict(list)
        seen: Counter[str] = Counter()
        for question, pool in zip(self._questions, self.pools, strict=True):
            if pool.items and question.pool:
                groups[question.pool, seen[question.pool] % self._draws[question.pool]].append(pool)
                seen[question.pool] += 1
            elif pool.items:
                groups[pool.number].append(pool)
        return [one_of(group) for group in groups.values()]

    def content(self, track: ProgressTracker = iter) -> bytes:
        """Call `draw` first."""
        carried = self._one_for_each_draw()
        if not carried:
            raise ConflictError(_("This format can carry none of these problems."))
        return self.writer.write(track(carried))


def export_of(db: Db, actor: Member, problem_set: ProblemSet, file_format: Format, choices: ExportChoices) -> Export:
    """The same choices give the same variants, so a report describes its file. The secret keeps them unpredictable."""
    require(actor, "assistant")
    digest = hmac.digest(
        db.site.secret("sessions").encode(), f"pools {problem_set.id} {choices.seed}".encode(), "sha256"
    )
    seeded = choices.model_copy(update={"seed": int.from_bytes(digest[:16])})
    recipe = describe_set(problem_set)
    return Export(recipe, actor.course.notation, file_format, seeded, images_in(db, actor.course_id, recipe))


def download_export(
    db: Db, actor: Member, problem_set: ProblemSet, file_format: Format, choices: DownloadChoices
) -> Response:
    export = export_of(db, actor, problem_set, file_format, choices)
    report = export.draw()
    numbers = ", ".join(str(each.number) for each in report.left_out)
    if numbers and not choices.omit:
        raise LeftOutError(_("This format cannot carry these problems: %(numbers)s.", numbers=numbers), report)
    writer = export.writer
    response = download(export.content(), f"{problem_set.title} {file_format}", writer.extension, writer.media_type)
    losses = (f"{each.number}=({' '.join(note.id for note in each.notes)})" for each in report.problems if each.notes)
    response.headers["Gatework-Losses"] = ", ".join(losses)
    return response
