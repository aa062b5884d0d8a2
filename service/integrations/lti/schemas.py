import re
from contextlib import suppress
from datetime import datetime
from ipaddress import ip_address
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from service.integrations.lti.models import GradeState
from service.people.roster.schemas import MergeOptions
from service.platform.i18n import _
from service.platform.outbound import split_url
from service.platform.schemas import ONE_LINE, Input, Line, Output, RowId
from service.reports.gradebook.schemas import StudentOut

Opaque = Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=ONE_LINE)]
"""An id that the platform chose."""

MOST_MERGED = 200
"""Pairs in one request, during which other writers may have to wait."""

_HOST = re.compile(r"([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]+)?")


def origin_of(url: str) -> str:
    """As a browser writes it. It goes into a header, so nothing but a host and a port may be in it."""
    with suppress(ValueError):
        parts = split_url(url)
        host = parts.netloc.lower().removesuffix({"http": ":80", "https": ":443"}[parts.scheme])
        if _HOST.fullmatch(host) and url.isprintable() and " " not in url:
            return f"{parts.scheme}://{host}"
    raise ValueError(_("Enter a whole address, such as https://lms.example.edu."))


def _is_nearby(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_private
    return host.rpartition(".")[2] == "localhost"


def _web_address(url: str) -> str:
    origin_of(url)
    return url


def _secure_address(url: str) -> str:
    if origin_of(url).startswith("http:") and not _is_nearby(split_url(url).hostname or ""):
        raise ValueError(_("Use https. Plain http is only for localhost and private IP addresses."))
    return url


def _split(value: object) -> object:
    """A form gives a list as one text."""
    return re.findall(r"[^\s,，]+", value) if isinstance(value, str) else value


_Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Url = Annotated[_Address, AfterValidator(_web_address)]
SecureUrl = Annotated[_Address, AfterValidator(_secure_address)]
Origins = Annotated[
    list[_Address],
    Field(min_length=1, max_length=10),
    BeforeValidator(_split),
    AfterValidator(lambda urls: [origin_of(url) for url in urls]),
]


class InvitationIn(Input):
    name: Line
    origins: Annotated[Origins, Field(description="Where people open the LMS. Only these may frame Gatework.")]


class PlatformIn(InvitationIn):
    issuer: Line
    client_id: Line
    deployments: Annotated[
        list[Opaque],
        Field(max_length=1000, default_factory=list, description="Empty accepts every deployment of this client id."),
        BeforeValidator(_split),
    ]
    authorization_url: SecureUrl
    token_url: SecureUrl
    token_audience: Line | None = Field(None, description="By default the token URL.")
    keys_url: SecureUrl
    enabled: bool = True


class PlatformOut(Output):
    id: int
    name: str
    origins: list[str]
    issuer: str
    client_id: str
    deployments: list[str]
    authorization_url: str
    token_url: str
    token_audience: str | None
    keys_url: str
    enabled: bool


class InvitationOut(Output):
    url: str


class Addresses(Output):
    login_url: str
    launch_url: str
    keys_url: str


class ToolOut(Addresses):
    key_id: str
    """Of the key that signs now."""


class CodeOut(Output):
    code: str
    expires_at: datetime


class SetStatus(Output):
    set_id: int
    title: str
    columns: int
    maximum: float | None = Field(description="What the set is out of in the LMS, once its columns have been read.")
    grades: dict[GradeState, int]


class GradeFailure(Output):
    set_id: int
    title: str
    member_id: int
    name: str
    error: str
    next_try_at: datetime | None


class ConnectionOut(Output):
    platform: str
    enabled: bool
    title: str | None
    offers_roster: bool
    takes_grades: bool
    takes_columns: bool
    roster_synced_at: datetime | None
    roster_error: str | None
    columns_error: str | None
    sets: list[SetStatus]
    failure_count: int
    failures: list[GradeFailure] = Field(description="The first hundred.")


class Duplicate(Input):
    other: RowId
    from_lms: RowId


class DuplicatesIn(MergeOptions):
    pairs: Annotated[list[Duplicate], Field(max_length=MOST_MERGED)]


class DuplicateOut(Output):
    other: StudentOut
    from_lms: StudentOut
    both_scored: list[str] = Field(description="Sets on which both members have a score. The higher will count.")


class DuplicatesOut(Output):
    likely: list[DuplicateOut] = Field(description="Alike in email or name, which proves nothing.")
    others: list[StudentOut] = Field(description="Students of whom the LMS gets no grade.")
    from_lms: list[StudentOut]
