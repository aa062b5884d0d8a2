"""A lesson: prose around worked examples. Its equations, diagrams and numbers are those of real problems."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from markupsafe import Markup
from pydantic import Field

from problems.cells.cell import ANY_SIZE, cell
from problems.cells.files import CellName
from problems.cells.notation import CellNotation
from problems.cells.pages import described, general_notation
from problems.convention import Convention
from problems.problem import Model
from problems.requests import generate, load
from problems.stepwise import StepwiseProblem
from problems.text import Language, Text, Wording, with_minus
from problems.typeset import markdown
from problems.worksheet import typesetting

_BOXED = Markup('<div class="lesson-{}">{}</div>')


class Example(Model):
    """A variant in the course's convention, with chosen numbers in place of the drawn ones."""

    kind: str
    options: dict[str, Any] = Field(default_factory=dict)
    numbers: dict[str, Any] = Field(default_factory=dict)
    """Fields of its `given`. Those that the convention has no use for, such as a second bias, are left out."""

    def problem(self, convention: Convention) -> StepwiseProblem[Any, Any]:
        [drawn] = generate(self.kind, 0, 1, self.options, convention)
        problem = load({"kind": self.kind, "given": _overlaid(drawn.to_json()["given"], self.numbers)})
        if not isinstance(problem, StepwiseProblem):
            raise TypeError(self.kind)
        return problem


def _overlaid(drawn: Any, chosen: Any) -> Any:
    if not isinstance(drawn, Mapping):
        return chosen
    return {name: _overlaid(value, chosen[name]) if name in chosen else value for name, value in drawn.items()}


class Block(Model):
    """Its fields are shown in this order, and draw on the latest `example`."""

    when: dict[str, Any] = Field(default_factory=dict)
    """Fields of a convention. In other courses the block is left out."""
    example: Example | None = None
    heading: Wording = ""
    text: Wording = ""
    """Markdown. In maths, `<h[t-1]>` is that symbol of the lesson's cell. `@h1` is a value of the example."""
    equations: tuple[str, ...] = ()
    """Quantities of the lesson's cell."""
    given: bool = False
    """A network's equations and numbers, as its statement prints them."""
    worked: tuple[str, ...] = ()
    """Ids of the example's steps."""
    show: Literal["figure", "solution"] | None = None
    """The example's diagram with its key filled in, or its worked solution."""

    def suits(self, convention: Convention) -> bool:
        return all(getattr(convention, name) == value for name, value in self.when.items())


def _numbers(problem: StepwiseProblem[Any, Any]) -> dict[str, str]:
    """As its solution prints them. One with a power of ten is typeset, so it belongs outside maths."""

    def printed(name: str, value: float) -> str:
        write = typesetting.as_given if name in problem.task.sheet.given else typesetting.as_worked
        return typesetting.number(value, write).html if "e" in write(value) else with_minus(write(value))

    return {name.lower(): printed(name, float(value)) for name, value in problem.values.items() if not value.ndim}


def _of_example(block: Block, problem: StepwiseProblem[Any, Any], language: Language) -> Iterator[Markup]:
    notation, sheet, values = problem.task.notation, problem.task.sheet, problem.values
    if block.given and isinstance(notation, CellNotation):
        yield _BOXED.format("working", described(notation, values, language))
    if block.worked:
        steps = [sheet.steps[name] for name in block.worked]
        yield _BOXED.format("working", typesetting.worked(notation, steps, values, language))
    if block.show == "figure":
        yield _BOXED.format("figure diagram", problem.figure(language, problem.key()))
    if block.show == "solution":
        yield _BOXED.format("working", problem.solution(language))


class Lesson(Model):
    cell: CellName
    blocks: tuple[Block, ...]

    def _pieces(self, convention: Convention, language: Language) -> Iterator[Markup]:
        chosen, problem = cell(self.cell, convention), None
        notation = general_notation(chosen)
        for block in (each for each in self.blocks if each.suits(convention)):
            problem = block.example.problem(convention) if block.example else problem
            if block.heading:
                yield Markup("<h2>{}</h2>").format(Text.of(block.heading).render(language))
            if block.text:
                words = notation.filled(Text.of(block.text)).render(language)
                yield markdown(words, inline=False, **(_numbers(problem) if problem else {}))
            if block.equations:
                pairs = [pair for pair in chosen.equations(ANY_SIZE) if pair[0].name in block.equations]
                yield _BOXED.format("equations", typesetting.equations(notation, pairs))
            if problem:
                yield from _of_example(block, problem, language)

    def render(self, convention: Convention, language: Language) -> Markup:
        return Markup().join(self._pieces(convention, language))
