"""What the data that enters and leaves actions is built from. Pages, the API and files share these models."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

import problems
from service.platform.db import MAX_ID
from service.platform.errors import InvalidError
from service.platform.i18n import _, language

ModelT = TypeVar("ModelT", bound=BaseModel)

ONE_LINE = r"^[^\x00-\x1f]*$"
STORABLE = r"^[^\x00]*$"
"""Patterns for text. PostgreSQL cannot store a NUL."""

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=ONE_LINE)]
RowId = Annotated[int, Field(ge=1, le=MAX_ID)]

_EARLIEST, TOO_LATE = datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)


def _real_time(moment: datetime) -> datetime:
    # In UTC, as it is stored, so that what passes once passes again.
    if not _EARLIEST <= moment < TOO_LATE:
        raise ValueError(_("Enter a time from 2000 to 2099, in UTC."))
    if moment.astimezone(UTC).astimezone(moment.tzinfo).time() != moment.time():
        raise ValueError(_("The clocks skip this time when daylight saving begins. Choose another."))
    return moment.astimezone(UTC)


Moment = Annotated[AwareDatetime, AfterValidator(_real_time)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Query(Input):
    """What follows the ? of an address, which may also name a language."""

    model_config = ConfigDict(extra="ignore")


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True, defer_build=True)


def as_invalid(error: problems.BadProblemError) -> InvalidError:
    """In the reader's language."""
    return InvalidError(error.text.render(language()), error.field or None)


def faults_in(error: ValidationError) -> Iterator[InvalidError]:
    """One at a time: a body can hold a hundred thousand, and most callers want only the first."""
    return map(as_invalid, problems.faults_in(error))


def validate(model: type[ModelT], data: Mapping[str, Any]) -> ModelT:
    """Raises `InvalidError` for the first field at fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise next(faults_in(error)) from None


def assign(row: object, changes: BaseModel) -> None:
    """Copy a model's fields to a row's columns of the same names."""
    for name, value in changes.model_dump().items():
        setattr(row, name, value)
