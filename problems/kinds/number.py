"""An instructor's own question with one number for its key."""

import re
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from functools import cached_property
from typing import Annotated, Self

from markupsafe import Markup
from pydantic import ConfigDict, field_validator, model_validator

from problems.answers.numbers import MAX_EXPONENT, MAX_NUMBER_LENGTH, read_number
from problems.errors import BadProblemError
from problems.instructor_question import ANSWER, OwnProblem, OwnQuestion, Prompt, reading
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import NumericKey, Part
from problems.problem import Authored, Samples, Setting
from problems.text import Language, Text
from problems.typeset import markdown

_EXACT = Context(prec=2 * (MAX_EXPONENT + MAX_NUMBER_LENGTH))
_PLUS_OR_MINUS = re.compile(r"^\s*(?:±|\+/?-|\\pm|正负)\s*")
_SHARE = re.compile("[%％‰]|percent")
_LONGEST_KEY = 20
"""Digits. More come from a fraction, which is then shown as it was written."""
_USUAL_TOLERANCE = Decimal("0.001")
_USUAL_SHARE = Decimal("0.02")
_HELP = Text("One number, such as 0.25, 1/4 or 2.5e-3.", "填写一个数，例如 0.25、1/4 或 2.5e-3。")

Key = Annotated[str, Setting(Text("Answer", "答案"), _HELP)]
Tolerance = Annotated[
    str,
    Setting(
        Text("Tolerance", "容差"),
        Text(
            "The largest error allowed, such as 0.01, or 1% of the answer. Use 0 for a count. "
            "Left empty, it is 0.001, or about 2% of an answer below 0.05.",
            "允许的最大误差，例如 0.01，或答案的 1%。计数题请填 0。留空则为 0.001；答案小于 0.05 时约为答案的 2%。",
        ),
    ),
]


def _suiting(key: Decimal) -> Decimal:
    """The usual tolerance, narrowed for a small key. One rounded to two digits still admits what it came from."""
    _, digits, last_place = key.as_tuple()
    rounding = Decimal(5).scaleb(int(last_place) - 1) if len(digits) > 1 else Decimal(0)
    return min(_USUAL_TOLERANCE, max(abs(key) * _USUAL_SHARE, rounding)) if key else _USUAL_TOLERANCE


class NumberGiven(OwnQuestion):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    key: Key
    tolerance: Tolerance = str(_USUAL_TOLERANCE)
    """Empty, it suits the key."""

    @cached_property
    def exact(self) -> NumericKey:
        if not self.tolerance.strip():
            with reading("key"):
                value = read_number(self.key)
            return NumericKey(value, _suiting(value))
        with reading("tolerance"):
            tolerance = read_number(self.tolerance)
        if tolerance < 0:
            raise BadProblemError("tolerance", Text("The tolerance cannot be negative.", "容差不能为负数。"))
        with reading("key"):
            value = read_number(self.key, count="." not in self.key and tolerance == int(tolerance))
        relative = self.tolerance.rstrip().endswith(("%", "％"))
        return NumericKey(value, _EXACT.multiply(tolerance, value.copy_abs()) if relative else tolerance)

    @model_validator(mode="after")
    def _readable(self) -> Self:
        _ = self.exact
        return self


class NumberOptions(NumberGiven, Authored):
    needed_with_prompt = ("key",)

    prompt: Prompt = r"$\sigma(0.32) = {?}$"
    key: Key = "0.5793"
    tolerance: Tolerance = ""

    @field_validator("tolerance")
    @classmethod
    def _in_plain_form(cls, typed: str) -> str:
        """A `given` has no ± before it, and is a share of the key only if it ends in a per cent sign."""
        typed = _PLUS_OR_MINUS.sub("", typed)
        with reading(""):
            return f"{read_number(typed).scaleb(2):f}%" if _SHARE.search(typed) else typed


class Number(OwnProblem[NumberGiven, NumberOptions]):
    kind = "number"
    title = Text("Your own question: a number", "自编题：数值")
    summary = Text("You write the question, the answer and its tolerance.", "由你给出题干、答案和容差。")
    given_model = NumberGiven
    options_model = NumberOptions
    correctable = ("key", "tolerance")

    def ask(self) -> Sequence[Part]:
        return [Part("answer", "number", ANSWER, ANSWER, help=_HELP)]

    def solution(self, language: Language) -> Markup:
        tolerance = self.given.exact.tolerance
        return self.explained(
            language, self.key()["answer"] + (f" ± {tolerance.normalize(Context(prec=6)):f}" if tolerance else "")
        )

    def key(self) -> dict[str, str]:
        value = self.given.exact.value
        if len(value.as_tuple().digits) > _LONGEST_KEY:
            return {"answer": self.given.key.strip()}
        return {"answer": f"{value:f}" if abs(value.adjusted()) < _LONGEST_KEY else str(value)}

    def read(self, part: Part, typed: str) -> Decimal:
        value, tolerance = self.given.exact.value, self.given.exact.tolerance
        # A key of 1 ± 0.001 is a measurement that happens to be whole, and there 1,000 may well mean 1.
        count = value == int(value) and (tolerance == int(tolerance) or abs(value) >= 1000)
        return read_number(typed, count=count)

    def mark(self, values: Mapping[str, Decimal]) -> Mapping[str, Mark]:
        key, value = self.given.exact, values["answer"]
        near = _EXACT.subtract(value, key.value).copy_abs() <= key.tolerance
        return {"answer": CORRECT if near and (value or not key.value) else WRONG}

    def echo(self, part: Part, value: Decimal) -> Markup:
        return markdown("$@value$", inline=True, value=f"{value:.12g}")

    def gist(self, part: Part, value: Decimal) -> str:
        return repr(float(value) + 0.0)  # Adding zero turns -0 into 0.

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        return {"answer": [self.given.exact]}

    def samples(self) -> Samples:
        key = self.given.exact
        return Samples(
            right=[{"answer": f"≈ {key.value}"}],
            wrong=[{"answer": str(key.value + abs(key.value) / 2 + 2 * key.tolerance + 1)}],
            invalid=[{"answer": "about half"}],
        )
