"""Single choice, multiple choice and matching items on the course's ideas."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator

from problems.answers.choices import lettered
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.kinds.concept_check.items import BANK, Item, Subject
from problems.marking.misconceptions import KNOWN
from problems.marks import Mark
from problems.parts import Part
from problems.picking import TICK_ALL, Picking
from problems.problem import BuiltInOptions, Model, Setting
from problems.randomness import shuffled
from problems.text import Language, Text
from problems.typeset import markdown

if TYPE_CHECKING:
    ItemId = str
else:
    ItemId = Literal[tuple(BANK)]

MAX_ITEMS = 60
_DEFAULT_COUNT = 5
_SUBJECTS = {
    "review": Text("The five review questions", "五道思考题"),
    "rnn": Text("Recurrent networks", "循环神经网络"),
    "lstm": Text.same("LSTM"),
    "gru": Text.same("GRU"),
    "gradients": Text("Gradients", "梯度"),
    "practice": Text("Shapes, data and training", "维度、数据与训练"),
}
_NAMED = {name: KNOWN[name] for entry in BANK.values() for option in entry.item.options if (name := option.mistake)}
_TOO_FEW = Text("The chosen topics and items hold only {count} items.", "所选的主题和题目一共只有 {count} 道题。")
_STATEMENT = Text("Answer each question below.", "请回答下列各题。")


class Options(BuiltInOptions):
    topics: Annotated[
        list[Subject],
        Setting(Text("Topics", "主题"), Text("Leave empty to draw from all.", "不选则从全部主题中抽取。"), _SUBJECTS),
    ] = Field(default=[], max_length=MAX_ITEMS)
    items: Annotated[
        list[ItemId],
        Setting(
            Text("Items", "题目"),
            Text("Draw from these items, and from any topics chosen above.", "从这些题目以及上面所选的主题中抽取。"),
            {name: entry.item.title for name, entry in BANK.items()},
        ),
    ] = Field(default=[], max_length=MAX_ITEMS)
    count: Annotated[
        int | None,
        Field(ge=1, le=MAX_ITEMS),
        Setting(
            Text("Items for each student", "每位学生的题数"),
            Text(
                "Leave empty for five, or for all the items if you chose items alone.",
                "留空则抽取五题；如果只选了具体题目，则全部使用。",
            ),
        ),
    ] = None

    def pool(self, convention: Convention | None = None) -> list[str]:
        subjects = self.topics or (() if self.items else _SUBJECTS)
        return [
            name
            for name, entry in BANK.items()
            if name in self.items or (entry.subject in subjects and (not convention or entry.suits(convention)))
        ]


class Given(Model):
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_ITEMS)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({item.id for item in self.items}) < len(self.items):
            raise BadProblemError("items", Text("Two items have the same id.", "有两道题的 id 相同。"))
        return self


def _question_ids(names: Sequence[str]) -> frozenset[str]:
    """A review item's options and explanation answer the open question of the same name, so it counts as both."""
    reviews = (f"concept:{name}" for name in names if name in BANK and BANK[name].subject == "review")
    return frozenset((*(f"concept-check:{name}" for name in names), *reviews))


def _parts(item: Item) -> Iterator[tuple[Part, Sequence[int]]]:
    """An item's parts, worth 1 together, each with its right options."""
    choices = lettered(option.label for option in item.options)
    for row, (left, right) in enumerate(zip(item.left, item.right, strict=False), 1):
        spoken = Text("{title} ({row})", "{title}（{row}）").format(title=item.title, row=row)
        weight = 1 / len(item.left)
        yield Part(f"{item.id}-{row}", "choice", left, spoken, item.prompt, weight=weight, choices=choices), [right]
    if not item.left:
        part = Part(item.id, "choice", item.prompt, item.title, choices=choices)
        yield replace(part, entry="choices", help=TICK_ALL) if len(item.right) > 1 else part, item.right


class ConceptCheck(Picking[Given, Options]):
    kind = "concept-check"
    title = Text("Concept check", "概念自测")
    summary = Text(
        "Choice and matching items on RNNs, LSTMs and GRUs, with wrong options drawn from common misconceptions.",
        "关于 RNN、LSTM 和 GRU 的选择题与配对题，干扰项来自常见的误解。",
    )
    topic = "concepts"
    given_model = Given
    options_model = Options
    mistakes = tuple(_NAMED.values())

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        pool = options.pool(convention)
        size = options.count or (len(pool) if options.items and not options.topics else _DEFAULT_COUNT)
        if size > len(pool):
            raise BadProblemError("count", _TOO_FEW.format(count=len(pool)))
        return [
            cls(Given(items=[BANK[pool[place]].shuffle(rng) for place in shuffled(rng, len(pool))[:size]]))
            for _ in range(count)
        ]

    @classmethod
    def possible_questions(cls, options: Options) -> frozenset[str]:
        if options.given is not None:
            return cls(Given.model_validate(options.given)).common_questions()
        return _question_ids(options.pool())

    def common_questions(self) -> frozenset[str]:
        return _question_ids([item.id for item in self.given.items])

    @cached_property
    def _asked(self) -> dict[str, tuple[Item, Part, Sequence[int]]]:
        return {part.id: (item, part, right) for item in self.given.items for part, right in _parts(item)}

    def ask(self) -> Sequence[Part]:
        return [part for _, part, _ in self._asked.values()]

    def right(self, part: Part) -> Sequence[int]:
        return self._asked[part.id][2]

    def mark_part(self, part: Part, picked: frozenset[int]) -> Mark:
        mark = super().mark_part(part, picked)
        item, _, right = self._asked[part.id]
        named = {item.options[place].mistake for place in picked.difference(right)}
        if len(named) == 1 and (mistake := _NAMED.get(named.pop() or "")):
            # Among a few options, any hint about the wrong one chosen points at the key.
            return replace(Mark.mistaken(mistake), credit=mark.credit, telling=True)
        return mark

    def statement(self, language: Language) -> Markup:
        return markdown(_STATEMENT.render(language))

    def solution(self, language: Language) -> Markup:
        items = self.given.items
        return self.explained(
            language, ((item.prompt, self._answer(item, language), item.explanation) for item in items)
        )

    def _answer(self, item: Item, language: Language) -> Markup:
        if not item.left:
            return self.right_options(self.parts[item.id], language)
        pairs = (
            Markup("<li>{} → {}</li>").format(
                *(markdown(side.render(language), inline=True) for side in (left, item.options[place].label))
            )
            for left, place in zip(item.left, item.right, strict=True)
        )
        return Markup('<ul class="mb-3">{}</ul>').format(Markup().join(pairs))
