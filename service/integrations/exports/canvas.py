"""Canvas quizzes. A question there takes one number, and nothing ties one group's draw to another's."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from problems import Text
from service.integrations.exports import qti
from service.integrations.exports.blanks import ChoiceBlank, ExportedPart, NumberBlank
from service.integrations.exports.losses import CannotCarryError
from service.integrations.exports.pools import ExportedVariant, FormatWriter, Pool
from service.integrations.exports.schemas import Loss

LONGEST_TEXT = 16 * 1024 - len("<div></div>")
"""The importer replaces a longer question with an apology."""
MOST_GROUPS = 30
"""For one problem. Each costs the student a variant of its own."""

_ENTRY = Text("entry {index}", "第 {index} 个分量")
_CELL = Text("row {row}, column {column}", "第 {row} 行第 {column} 列")
_ONLY_THIS = Text(
    "This question has its own numbers. Answer only this part:", "本题的数据独立于其他题目。只需回答这一小题："
)
_VERSION = Text("{title} (version {number})", "{title}（第 {number} 套）")

_Slot = tuple[str, int]
"""A part's id, and the index of one of its blanks."""


def _weighs_ticks_otherwise(blank: NumberBlank | ChoiceBlank | None) -> bool:
    """In Canvas a wrong tick cancels exactly one right one."""
    if not (isinstance(blank, ChoiceBlank) and blank.multiple):
        return False
    worth = max(option.credit for option in blank.options)
    return any(abs(abs(option.credit) - worth) > 1e-9 for option in blank.options)


def _standing_alone(item: ExportedVariant) -> ExportedVariant:
    """A number that follows a choice refers to it, so it takes the choice's words as its heading."""
    later = (
        replace(asked, group=before.label) if before.part.choices and not (asked.part.choices or asked.group) else asked
        for before, asked in pairwise(item.parts)
    )
    return replace(item, parts=[item.parts[0], *later])


class _Canvas(FormatWriter):
    extension = "zip"
    media_type = "application/zip"
    resolution = qti.RESOLUTION
    names_slips = False

    def _where(self, asked: ExportedPart, index: int) -> str:
        if len(asked.blanks) == 1:
            return ""
        row, column = divmod(index, asked.columns)
        is_vector = asked.columns == len(asked.blanks)
        where = _ENTRY.format(index=index + 1) if is_vector else _CELL.format(row=row + 1, column=column + 1)
        return f" ({where.render(self.choices.language)})"

    def _questions(self, pool: Pool, item: ExportedVariant, lead: str) -> dict[_Slot, qti.QtiItem]:
        """Each begins with `lead`."""
        total = sum(asked.part.weight for asked in item.parts)
        questions = {}
        for asked in item.parts:
            group = f"<p><strong>{asked.group}</strong></p>" if asked.group else ""
            hint = f"<p><em>{asked.hint}</em></p>" if asked.hint else ""
            points = pool.points * asked.part.weight / total / len(asked.blanks)
            for index, blank in enumerate(asked.blanks):
                html = f"{lead}{group}<p>{asked.label}{self._where(asked, index)}</p>{hint}"
                questions[asked.part.id, index] = qti.QtiItem(pool.name, html, blank, points)
        return questions

    def _losses(self, questions: Sequence[qti.QtiItem]) -> set[Loss]:
        if any(len(question.html) > LONGEST_TEXT for question in questions):
            raise CannotCarryError("too-long")
        return (
            {"solutions", "ticks"} if any(_weighs_ticks_otherwise(each.blank) for each in questions) else {"solutions"}
        )


class CanvasGroups(_Canvas):
    """One quiz, with a group for each answer. Every question repeats its statement, so any draw makes sense."""

    def _groups(self, pool: Pool) -> list[qti.QuestionGroup]:
        size = max(sum(len(asked.blanks) for asked in item.parts) for item in pool.items)
        if size > MOST_GROUPS:
            raise CannotCarryError("too-many-questions")
        has_numbers = any(not asked.part.choices for asked in pool.items[0].parts)
        only_this = f"<hr><p>{_ONLY_THIS.render(self.choices.language)}</p>" if size > 1 and has_numbers else ""
        slots: dict[_Slot, list[qti.QtiItem]] = defaultdict(list)
        for item in map(_standing_alone, pool.items):
            for slot, question in self._questions(pool, item, f"{item.statement}{only_this}").items():
                slots[slot].append(question)
        # What only some variants ask is dealt among the remaining groups, so that nobody is asked a thing twice.
        groups = [questions for questions in slots.values() if len(questions) == len(pool.items)]
        others = [questions for questions in slots.values() if len(questions) < len(pool.items)]
        hands = size - len(groups)
        groups += ([each for questions in others[hand::hands] for each in questions] for hand in range(hands))
        worth = [fmean(question.points for question in questions) for questions in groups]
        return [
            qti.QuestionGroup(f"{pool.name} ({number})", pool.points * share / sum(worth), questions)
            for number, (questions, share) in enumerate(zip(groups, worth, strict=True), 1)
        ]

    def inspect(self, pool: Pool) -> set[Loss]:
        groups = self._groups(pool)
        losses = self._losses([question for group in groups for question in group.questions])
        return losses | {"separate-draws"} if len(groups) > 1 else losses

    def write(self, pools: Iterable[Pool]) -> bytes:
        groups = [group for pool in pools for group in self._groups(pool)]
        return qti.package([qti.Quiz(self.title, self.instructions, groups)], self.images)


class CanvasVersions(_Canvas):
    """A quiz for each variant, whose parts follow one statement. The instructor assigns the quizzes."""

    def _version(self, pool: Pool, item: ExportedVariant) -> list[qti.QtiItem]:
        questions = list(self._questions(pool, item, "").values())
        if len(questions) == 1:
            return [replace(questions[0], html=f"{item.statement}{questions[0].html}")]
        return [qti.QtiItem(pool.name, item.statement), *questions]

    def inspect(self, pool: Pool) -> set[Loss]:
        return self._losses([question for item in pool.items for question in self._version(pool, item)])

    def write(self, pools: Iterable[Pool]) -> bytes:
        versions = [[self._version(pool, item) for item in pool.items] for pool in pools]

        def quiz(index: int) -> qti.Quiz:
            title = _VERSION.format(title=self.title, number=index + 1).render(self.choices.language)
            entries = [question for pool in versions for question in pool[index % len(pool)]]
            return qti.Quiz(title, self.instructions, entries)

        return qti.package([quiz(index) for index in range(max(map(len, versions)))], self.images)
