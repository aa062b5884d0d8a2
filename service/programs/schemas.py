from typing import Annotated, Any

from pydantic import Field

from problems import Answers
from service.attempts.schemas import MarkOut, at_most_characters
from service.platform.schemas import Input, Output
from service.programs.models import State

MAX_OUTPUTS = 400_000
"""Characters in the answers of all a problem's functions."""


class OutputsIn(Input):
    answers: Annotated[Answers, at_most_characters(MAX_OUTPUTS)] = Field(description="As `run_code` gives them.")


class InputsOut(Output):
    """What `problems.run_code` takes."""

    format: int
    inputs: str = Field(description="Their label.")
    stamp: str
    library: str
    functions: list[str]
    runs: list[dict[str, Any]]
    stand_ins: dict[str, Any] = Field(default_factory=dict)


class RunOut(Output):
    id: int | None = Field(None, description="While it is waiting, ask for this run again.")
    state: State = "done"
    message: str
    score: float | None = None
    parts: dict[str, MarkOut] = Field(default_factory=dict, description="Those that the release rules show.")
    text: str = Field(description="All of it, as the client prints it.")
