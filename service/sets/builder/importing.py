"""Bringing a set into line with a file."""

from service.people.courses.access import require
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.builder.pool_changes import redealing
from service.sets.builder.questions import arrange, holders, rewrite
from service.sets.builder.schemas import FileUpdate
from service.sets.builder.sets import replace_rules
from service.sets.files import FileQuestion, SetFile, read_set_file
from service.sets.images import require_images
from service.sets.models import ProblemSet, Question


def read_for_course(actor: Member, data: bytes) -> SetFile:
    require(actor, "instructor")
    return read_set_file(data, actor.course.zone, actor.course.notation)


def _matched(present: list[Question], wanted: list[FileQuestion]) -> list[Question | None]:
    """Each of the file's questions in the set: the one with its id, or else one that asks just the same."""
    free = {question.id: question for question in present}

    def take(entry: FileQuestion, *, by_id: bool) -> Question | None:
        fits = (each for each in free.values() if each.kind == entry.kind)
        found = next((each for each in fits if (each.id == entry.id if by_id else entry.asks_as(each))), None)
        return found and free.pop(found.id)

    by_id = [take(entry, by_id=True) for entry in wanted]
    return [found or take(entry, by_id=False) for found, entry in zip(by_id, wanted, strict=True)]


def update_set(db: Db, actor: Member, problem_set: ProblemSet, file: SetFile, wish: FileUpdate) -> None:
    with redealing(db, actor, problem_set, wish):
        matches, held = _matched(problem_set.questions, file.questions), holders(db, problem_set)
        for number, question in enumerate(problem_set.questions, 1):
            if question not in matches and question.id in held:
                message = _(
                    "The file leaves out problem %(number)s, which students already have. "
                    "Keep it with “id: %(id)s”, or remove it on the page first.",
                    number=number,
                    id=question.id,
                )
                raise ConflictError(message)
        require_images(db, actor, file)
        replace_rules(db, problem_set, file, wish)
        questions = []
        for match, entry in zip(matches, file.questions, strict=True):
            if match and not entry.asks_as(match):
                rewrite(db, match, entry.options, reword=wish.reword)
            question = match or Question(kind=entry.kind, options=entry.options)
            question.points, question.pool = entry.points, entry.pool
            questions.append(question)
        problem_set.pool_draws = file.pools
        arrange(db, problem_set, questions)
