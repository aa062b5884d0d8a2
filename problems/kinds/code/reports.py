"""An answer: what the client saw when it called one function. It is JSON from anywhere, so all of it is checked."""

import base64
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from problems.code_runner import MAX_CACHED, MAX_ENTRIES, MAX_SOURCE, MAX_WORDS, decode_array
from problems.errors import UnreadableError
from problems.problem import Model
from problems.text import Text
from problems.worksheet.arithmetic import Value

MAX_CHARACTERS = 250_000
MAX_LABEL = 64

UNREADABLE = Text(
    "This is not what the client sends. Run your code with the client, which submits its outputs for you.",
    "这不是客户端生成的内容。请用客户端运行你的代码，由它提交输出。",
)
_TOO_LONG = Text(
    f"The outputs of one function may take {MAX_CHARACTERS:,} characters.",
    f"一个函数的输出最多 {MAX_CHARACTERS:,} 个字符。",
)

_NO_NUL = r"^[^\x00]*$"
Words = Annotated[str, Field(max_length=MAX_WORDS, pattern=_NO_NUL)]
Names = Annotated[tuple[Words, ...], Field(max_length=200)]


class Encoded(Model):
    shape: Annotated[tuple[Annotated[int, Field(ge=0, le=2**31)], ...], Field(max_length=32)]
    data: Annotated[str, Field(max_length=6 * MAX_ENTRIES)]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        size = math.prod(self.shape)
        if size <= MAX_ENTRIES and len(base64.b64decode(self.data, validate=True)) != 4 * size:
            raise ValueError("the data do not fill the shape")
        return self

    def array(self) -> Value:
        return decode_array(vars(self))


class SourceLine(Model):
    function: Words
    number: Annotated[int, Field(ge=0, le=2**31)]
    text: Words


class Fault(Model):
    kind: Literal["raised", "none", "count", "missing", "type", "needs"]
    name: Words = ""
    found: Words = ""
    lines: Annotated[tuple[SourceLine, ...], Field(max_length=2)] = ()


class Outcome(Model):
    values: Annotated[Mapping[Words, Encoded], Field(max_length=200)] = Field(default_factory=dict)
    integers: Names = ()
    changed: Names = ()
    """Arguments that were changed in place."""
    cached: Annotated[tuple[Encoded, ...], Field(max_length=MAX_CACHED)] = ()
    """The arrays in a forward step's cache, in any order."""
    fault: Fault | None = None


class Sourced(BaseModel):
    """Enough of a report to show it."""

    source: Annotated[str, Field(max_length=MAX_SOURCE, pattern=_NO_NUL)] = ""


class Report(Model, Sourced):
    inputs: Annotated[str, Field(max_length=MAX_LABEL)]
    stamp: Words
    """Tells these inputs from those of another problem with the same label."""
    probes: Annotated[Mapping[Words, Outcome], Field(max_length=40)]
    global_arrays: Names = ()
    global_sizes: Names = ()


@lru_cache(maxsize=8)
def read_report(typed: str) -> Report:
    """Remembered, since one request reads an answer to check it, to mark it and to find its inputs."""
    if len(typed) > MAX_CHARACTERS:
        raise UnreadableError(_TOO_LONG)
    try:
        return Report.model_validate_json(typed)
    except ValidationError:
        raise UnreadableError(UNREADABLE) from None
