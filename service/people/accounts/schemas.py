import math
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from service.people.accounts.addresses import as_address
from service.people.accounts.models import Rank
from service.platform.i18n import _
from service.platform.schemas import STORABLE, Input, Line, Output, Query


def _address(text: str) -> str:
    if address := as_address(text):
        return address
    raise ValueError(_("Enter an email address, such as name@example.edu."))


Email = Annotated[Line, AfterValidator(_address)]
Password = Annotated[str, StringConstraints(max_length=200)]
NewPassword = Annotated[Password, StringConstraints(min_length=10)]
SearchText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=STORABLE)]
PAGE_SIZE = 100


class Credentials(Input):
    email: Email
    password: Password


class ResetRequest(Input):
    email: Email


class Profile(Input):
    name: Line
    email: Email


class NewAccount(Profile):
    password: NewPassword


class ProfileChange(Profile):
    password: Password = Field("", description="Needed to change the email address, or to have resets mailed to it.")


class PasswordReset(Input):
    new_password: NewPassword


class PasswordChange(PasswordReset):
    current_password: Password


class UserOut(Output):
    id: int
    name: str
    email: str | None
    by_campus: bool = Field(description="A campus account signs in to this one.")
    campus_email: str | None
    rank: Rank
    disabled: bool


class Search(Query):
    q: SearchText = ""
    page: Annotated[int, Field(ge=1, le=100_000)] = 1

    def pages(self, total: int) -> int:
        return math.ceil(total / PAGE_SIZE)


class TokenIn(Input):
    label: Line
    days: Annotated[int, Field(ge=1, le=3660)] | None = Field(None, description="By default it never expires.")


class TokenOut(Output):
    id: int
    label: str
    created_at: datetime
    expires_at: datetime | None


class NewTokenOut(Output):
    token: str


class LinkIn(Input):
    secret: Line = Field(description="The last part of the link.")


class LinkOut(Output):
    url: str
    expires_at: datetime
