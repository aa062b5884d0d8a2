"""The cells of the heat map: a problem's parts, with a written answer split into its rubric points."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from markupsafe import Markup

from problems import AnyProblem, Language, Part, Text, markdown
from service.platform.db import Json
from service.reports.insight.schemas import StepOut


def short_hash(text: str) -> str:
    return f"{crc32(text.encode()):x}"


@lru_cache(maxsize=4096)
def typeset(text: Text, reader: Language) -> Markup:
    return markdown(text.render(reader), inline=True)


class MarkedStep(NamedTuple):
    part: Part
    name: Text
    point: str | None = None

    @property
    def id(self) -> str:
        # Under one part id, different students can be asked for different derivatives.
        wanted = short_hash(self.part.label.en) if self.part.entry == "formula" else ""
        return f"{self.part.id} {self.point or wanted}"

    def status(self, mark: Json) -> str:
        verdict = mark.get("points", {}).get(self.point)
        if verdict is None:
            return str(mark["status"])
        return "review" if not verdict["sure"] else "correct" if verdict["earned"] else "wrong"

    def view(self, statuses: Counter[str], reader: Language) -> StepOut:
        part, wrong = self.part, statuses["wrong"] + statuses["invalid"]
        marked = wrong + statuses["correct"] + statuses["carried"]
        is_symbol = part.label.en.startswith("$") and part.label.en.endswith("$") and not part.choices
        return StepOut(
            part=part.id,
            name=self.name.render(reader),
            symbol=typeset(part.label, reader) if is_symbol else None,
            group=typeset(part.group, reader) if part.group and not part.choices else None,
            wrong=wrong,
            wrong_share=wrong / marked if marked else None,
            blank=statuses["blank"] + statuses["untested"],
            **{status: statuses[status] for status in ("correct", "carried", "review")},
        )


def steps_of(problem: AnyProblem) -> dict[str, MarkedStep]:
    steps = (
        step
        for part in problem.parts.values()
        for step in [MarkedStep(part, point.label, point.id) for point in part.rubric]
        or [MarkedStep(part, part.spoken)]
    )
    return {step.id: step for step in steps}
