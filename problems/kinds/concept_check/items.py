"""The bank of closed concept items."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from numpy.random import Generator
from pydantic import AfterValidator, Field, StrictInt, model_validator

from problems.answers.choices import MAX_CHOICES
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.problem import Model
from problems.randomness import shuffled
from problems.text import Text

_MAX_WORDING = 1000
_WORDING_LENGTH = Text(
    f"Write from 1 to {_MAX_WORDING} characters in each language.", f"每种语言须写 1 至 {_MAX_WORDING} 个字符。"
)
_NOT_PLACES = Text(
    "List different places in options, from 0, and leave a wrong option.",
    "请列出 options 中互不相同的位置（从 0 起），并至少留下一个错误选项。",
)
_UNMATCHED = Text("A matching needs one place for each entry of left.", "配对题须为 left 的每一项给出一个位置。")

Subject = Literal["review", "rnn", "lstm", "gru", "gradients", "practice"]
Slug = Annotated[str, Field(pattern=r"^[a-z]+(-[a-z]+)*$", max_length=40)]


def _short(text: Text) -> Text:
    if not all(0 < len(words) <= _MAX_WORDING for words in text):
        raise BadProblemError("", _WORDING_LENGTH)
    return text


ShortText = Annotated[Text, AfterValidator(_short)]


class ItemOption(Model):
    label: ShortText
    mistake: Slug | None = None


class Item(Model):
    """One question as a student sees it."""

    id: Slug
    title: ShortText
    prompt: ShortText
    left: Annotated[list[ShortText], Field(max_length=8)]
    """What a matching asks to be matched; otherwise empty."""
    options: Annotated[list[ItemOption], Field(min_length=2, max_length=MAX_CHOICES)]
    right: Annotated[list[StrictInt], Field(min_length=1, max_length=MAX_CHOICES)]
    """Places in `options`; in a matching, one for each of `left`."""
    explanation: ShortText

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if not set(self.right) < set(range(len(self.options))) or len(set(self.right)) < len(self.right):
            raise BadProblemError("right", _NOT_PLACES)
        if self.left and len(self.left) != len(self.right):
            raise BadProblemError("right", _UNMATCHED)
        return self


def _text(entry: str | list[str]) -> Text:
    return Text.same(entry) if isinstance(entry, str) else Text(*entry[:2])


class BankItem:
    def __init__(self, name: str, entry: dict[str, Any]) -> None:
        self.subject: Subject = entry["topic"]
        self.convention: dict[str, object] = entry.get("convention", {})
        self.item = Item(
            id=name,
            title=_text(entry["title"]),
            prompt=_text(entry["prompt"]),
            left=[_text(each) for each in entry.get("left", [])],
            options=[
                ItemOption(label=_text(each), mistake=each[2] if isinstance(each, list) and each[2:] else None)
                for each in entry["right"] + entry["wrong"]
            ],
            right=list(range(len(entry["right"]))),
            explanation=_text(entry["explanation"]),
        )

    def suits(self, convention: Convention) -> bool:
        return all(getattr(convention, name) == value for name, value in self.convention.items())

    def shuffle(self, rng: Generator) -> Item:
        order = shuffled(rng, len(self.item.options))
        options = [self.item.options[place] for place in order]
        return self.item.model_copy(update={"options": options, "right": list(map(order.index, self.item.right))})


BANK = {
    name: BankItem(name, entry)
    for name, entry in tomllib.loads(files(__package__).joinpath("items.toml").read_text("utf-8")).items()
}
