"""The variants of a set that one format can carry."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import ClassVar

from markupsafe import Markup

from problems import AnyProblem
from service.integrations.exports.blanks import ExportedPart
from service.integrations.exports.schemas import ExportChoices, Loss
from service.sets.models import Image


@dataclass(frozen=True, slots=True)
class ExportedVariant:
    problem: AnyProblem
    statement: Markup
    parts: Sequence[ExportedPart]


@dataclass(slots=True)
class Pool:
    number: int
    title: str
    points: float
    items: Sequence[ExportedVariant]
    """Empty if the format cannot carry the problem."""
    losses: set[Loss]

    @property
    def name(self) -> str:
        return f"{self.number}. {self.title}"


@dataclass(frozen=True)
class FormatWriter(ABC):
    extension: ClassVar[str]
    media_type: ClassVar[str]
    resolution: ClassVar[Decimal]
    """The smallest difference between two answers that the system sees."""
    names_slips: ClassVar[bool]
    """Whether a wrong number can have feedback of its own."""

    title: str
    instructions: Markup
    choices: ExportChoices
    images: Mapping[str, Image]
    """By name, those that the set shows."""

    def inspect(self, pool: Pool) -> set[Loss]:
        """What the pool loses in this format alone. Raises `CannotCarryError`."""
        return set()

    @abstractmethod
    def write(self, pools: Iterable[Pool]) -> bytes: ...


def one_of(pools: Sequence[Pool]) -> Pool:
    """The variants of several problems, for one draw. Those with few are repeated, so that each is as likely."""
    most = max(len(pool.items) for pool in pools)
    items = [pool.items[index % len(pool.items)] for index in range(most) for pool in pools]
    return replace(pools[0], title=" | ".join(dict.fromkeys(pool.title for pool in pools)), items=items)
