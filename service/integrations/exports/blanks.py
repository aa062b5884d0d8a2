"""A variant as blanks that any quiz system can mark: one number, or one list of options, each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from markupsafe import Markup, escape

from problems import AnyProblem, Language, NumericKey, Part, Text
from service.integrations.exports.losses import CannotCarryError
from service.integrations.exports.markup import phrase
from service.integrations.exports.schemas import ExportChoices, Loss
from service.reports.printing.parts import columns_of, guidance

_MOST_DIGITS = 15
"""Both systems hold a key as a double."""
_MOST_PLACES = 100
_TICK_ALL = Text("Tick all that apply.", "不定项选择题：选出所有正确的选项。")
_SCALED = Text("Give the answer multiplied by $10^{{{power}}}$.", "请填写答案乘以 $10^{{{power}}}$ 后的值。")


@dataclass(frozen=True, slots=True)
class Slip:
    value: Decimal
    tolerance: Decimal
    feedback: Markup


@dataclass(frozen=True, slots=True)
class NumberBlank:
    value: Decimal
    tolerance: Decimal
    refuses_zero: bool
    """0 is within the tolerance, yet must not pass."""
    slips: Sequence[Slip]


@dataclass(frozen=True, slots=True)
class BlankOption:
    label: Markup
    credit: float
    """What picking it adds to the mark; among ticks, a wrong one takes away."""
    feedback: Markup


@dataclass(frozen=True, slots=True)
class ChoiceBlank:
    options: Sequence[BlankOption]
    multiple: bool


@dataclass(frozen=True, slots=True)
class ExportedPart:
    """One part of a problem."""

    part: Part
    group: Markup
    label: Markup
    hint: Markup
    blanks: Sequence[NumberBlank | ChoiceBlank]
    """Row by row."""
    columns: int


def decimal(value: Decimal) -> str:
    """With no exponent, which Canvas's New Quizzes cannot read."""
    return f"{value.normalize():zf}"


def _shortened(value: Decimal, tolerance: Decimal) -> Decimal:
    """Students are shown the key, so it keeps only the digits that bear on the mark."""
    if not value:
        return value
    last = min(tolerance.adjusted(), value.adjusted()) - 3 if tolerance else value.adjusted() - _MOST_DIGITS
    return Decimal(f"{value:.{min(value.adjusted() - min(last, 0), _MOST_DIGITS - 1)}e}")


def _power(key: NumericKey, resolution: Decimal, *, alone: bool) -> int:
    """How far to shift the point so that an answer box with this resolution can tell right from wrong."""
    finest = key.tolerance.adjusted() if key.tolerance else int(key.value.normalize().as_tuple().exponent)
    if alone and key.value:
        finest = min(finest, key.value.adjusted())
    short = max(resolution.adjusted() - finest, 0)
    return -(-short // 3) * 3


@lru_cache(maxsize=1024)
def _escaped(text: Text, language: Language) -> Markup:
    return escape(text.render(language))


class BlankMaker:
    """Reads one problem's variants, and gathers what they lose on the way."""

    def __init__(self, choices: ExportChoices, resolution: Decimal, *, names_slips: bool) -> None:
        self.language: Language = choices.language
        self.losses: set[Loss] = set()
        self._telling = choices.telling
        self._resolution, self._names_slips = resolution, names_slips
        self._named_narrowly: set[tuple[str, str]] = set()
        """By part, the mistakes for which one variant has refused three digits. Asking each again is slow."""

    def read(self, problem: AnyProblem) -> list[ExportedPart]:
        # Where they cannot be named, one variant's mistakes show all that is lost.
        keys = problem.numeric_keys(mistakes="number-feedback" not in self.losses)
        for part in problem.parts.values():
            if part.entry in ("formula", "prose", "word"):
                raise CannotCarryError(part.entry)
            if not (part.choices or part.id in keys):
                raise CannotCarryError("no-single-key")
        if keys and len(problem.parts) > 1:
            self.losses.add("carried-credit")
        typed = problem.key()
        return [
            self._picked(problem, part, typed[part.id])
            if part.choices
            else self._typed(problem, part, keys[part.id], typed[part.id])
            for part in problem.parts.values()
        ]

    def _asked(
        self, part: Part, hints: Sequence[Text | None], blanks: Sequence[NumberBlank | ChoiceBlank], columns: int
    ) -> ExportedPart:
        group = phrase(part.group, self.language) if part.group else Markup()
        hint = Markup(" ").join(phrase(each, self.language) for each in hints if each)
        return ExportedPart(part, group, phrase(part.label, self.language), hint, blanks, columns)

    def _feedback(self, text: Text, *, telling: bool) -> Markup:
        if telling:
            self.losses.add("telling-shown" if self._telling else "telling-withheld")
        return Markup() if telling and not self._telling else _escaped(text, self.language)

    def _typed(self, problem: AnyProblem, part: Part, keys: Sequence[NumericKey], typed: str) -> ExportedPart:
        alone = part.entry == "number"
        power = max(_power(key, self._resolution, alone=alone) for key in keys)
        if power:
            self.losses.add("scaled")
        if not alone:
            self.losses.add("entry-by-entry")
        hints = guidance(problem, part), _SCALED.format(power=power) if power else None
        numbers = [self._number(problem, part, key, power) for key in keys]
        return self._asked(part, hints, numbers, columns_of(part, typed))

    def _number(self, problem: AnyProblem, part: Part, key: NumericKey, power: int) -> NumberBlank:
        alone = part.entry == "number"
        value = _shortened(key.value, key.tolerance)
        if abs(value - key.value) > key.tolerance or max(abs(value.adjusted()), power) > _MOST_PLACES:
            raise CannotCarryError("inexact-key")
        zero_is_near = 0 < abs(key.value) <= key.tolerance
        # A tiny entry beside larger ones honestly rounds to 0.
        if zero_is_near and not alone:
            self.losses.add("zero-passes")
        if key.mistakes and not self._names_slips:
            self.losses.add("number-feedback")
        slips = list(self._slips(problem, part, key, power)) if self._names_slips else []
        return NumberBlank(value.scaleb(power), key.tolerance.scaleb(power), zero_is_near and alone, slips)

    def _reach(self, problem: AnyProblem, part: Part, key: NumericKey, mistake: str, value: Decimal) -> Decimal:
        """How near to a mistake's value an answer must be.

        Where the value dwarfs the key, three significant digits should do, if the problem's own marking agrees.
        """
        half_unit = Decimal(5).scaleb(value.adjusted() - 3)
        dwarfs = part.entry == "number" and abs(value) > 2 * abs(key.value) and 0 < key.tolerance < half_unit
        if dwarfs and (part.id, mistake) not in self._named_narrowly:
            rounded = ({part.id: f"{value + step:.9g}"} for step in (half_unit, -half_unit))
            if all(problem.grade(answers).parts[part.id].mistake for answers in rounded):
                return half_unit
            self._named_narrowly.add((part.id, mistake))
        return min(key.tolerance, Decimal(f"{abs(value) / 2:.3g}")) if value else key.tolerance

    def _slips(self, problem: AnyProblem, part: Part, key: NumericKey, power: int) -> Iterator[Slip]:
        """A value that two mistakes share names neither."""
        for mistake, value in key.mistakes:
            if not (feedback := self._feedback(mistake.feedback, telling=mistake.telling)):
                continue
            reach = self._reach(problem, part, key, mistake.id, value)
            rivals = [key.value, *(other for rival, other in key.mistakes if rival.id != mistake.id)]
            if min(abs(value - other) for other in rivals) > reach + key.tolerance:
                yield Slip(_shortened(value, reach).scaleb(power), reach.scaleb(power), feedback)

    def _picked(self, problem: AnyProblem, part: Part, typed: str) -> ExportedPart:
        """Each option's worth is found by having the problem mark it."""
        multiple = part.entry == "choices"
        right = typed.split(",") if multiple else []
        options = []
        for choice in part.choices:
            picked = [each for each in right if each != choice.id] if choice.id in right else [*right, choice.id]
            mark = problem.grade({part.id: ",".join(picked)}).parts[part.id]
            credit, feedback = mark.credit - 1 if multiple else mark.credit, Markup()
            if choice.id in right:
                if abs(credit + 1 / len(right)) > 1e-9:
                    self.losses.add("ticks")
                credit = 1 / len(right)
            elif mark.mistake and mark.feedback:
                feedback = self._feedback(mark.feedback, telling=mark.telling)
            # Worked solutions name options by letter.
            label = Markup("{}. {}").format(choice.id.upper(), phrase(choice.label, self.language))
            options.append(BlankOption(label, credit, feedback))
        return self._asked(part, [_TICK_ALL if multiple else None], [ChoiceBlank(options, multiple)], 1)
