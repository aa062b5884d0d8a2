from typing import Annotated, Literal

from pydantic import Field

from service.people.accounts.schemas import Email, LinkIn, Search, SearchText
from service.people.courses.models import Role
from service.people.roster.spreadsheets import MAX_ROWS
from service.platform.schemas import Input, Line, Output, Query, RowId
from service.platform.tables import TableFormat

Ids = Annotated[list[RowId], Field(max_length=MAX_ROWS, default_factory=list)]


class PersonIn(Input):
    name: Line
    email: Email | None = None
    student_id: Line | None = None
    section: Line | None = None
    role: Role = "student"
    assists: list[Line] = Field(
        default_factory=list, max_length=200, description="An assistant's sections; none means all."
    )


class PersonChange(PersonIn):
    despite_work: bool = Field(
        default=False,
        exclude=True,
        description="Go ahead although a student's work becomes a trial, or a trial becomes work.",
    )


class RosterRowOut(Output):
    name: str | None
    email: str | None
    student_id: str | None
    section: str | None


class PersonOut(RosterRowOut):
    id: int
    name: str
    role: Role
    assists: list[str]
    dropped: bool
    joined: bool = Field(description="They have an account.")
    on_roster: bool = Field(description="Staff entered the name and the email; otherwise the holder chose them.")


class PeopleSearch(Search):
    section: SearchText = ""
    show: Literal["current", "waiting", "unlisted", "dropped"] = "current"


class PeoplePage(Output):
    total: int
    people: list[PersonOut]


ColumnChoice = Annotated[
    SearchText, Field(description="Its column's heading, or number from 1, or - for none. By default it is looked for.")
]


class ReadingChoices(Query):
    sheet: SearchText = Field("", description="Needed where a workbook holds several rosters.")
    encoding: SearchText = Field("", description="Of a text file, such as gb18030. By default the likeliest.")
    delimiter: Literal["", "comma", "semicolon", "tab", "bar"] = ""
    name: ColumnChoice = ""
    first_name: ColumnChoice = ""
    last_name: ColumnChoice = ""
    email: ColumnChoice = ""
    student_id: ColumnChoice = ""
    section: ColumnChoice = ""


class LayoutOut(Output):
    encoding: str | None
    delimiter: str | None
    sheets: list[str]
    headings: list[str]
    columns: dict[str, str] = Field(description="For each field that was read, its heading.")
    unread: list[str]


class ChangeOut(Output):
    before: PersonOut
    after: RosterRowOut


class PreviewOut(Output):
    add: list[RosterRowOut]
    update: list[ChangeOut]
    restore: list[ChangeOut]
    unchanged: int
    staff: list[RosterRowOut] = Field(description="Rows that name staff, whom an import never changes.")
    missing: list[PersonOut] = Field(description="Students who are not in the file. They stay unless you drop them.")
    closes_join_link: bool
    notes: list[str]
    layout: LayoutOut = Field(description="How the file was read. The query can choose otherwise.")
    roster: str = Field(description="The file as it was read, to send with the import.")


class ImportIn(Input):
    roster: Annotated[str, Field(description="From the preview.")]
    drop: Ids
    keep_join_link: bool = False


class ImportOut(Output):
    added: int
    updated: int
    restored: int
    dropped: int


class MatchOut(Output):
    joined: PersonOut
    listed: PersonOut


class MatchIn(Input):
    joined: RowId
    listed: RowId


class MergeOptions(Input):
    despite_solutions: bool = Field(
        default=False, description="Go ahead although a student could answer again after being shown the solutions."
    )


class MatchesIn(MergeOptions):
    pairs: Annotated[list[MatchIn], Field(max_length=MAX_ROWS)]
    despite_matched: bool = Field(
        default=False, description="Go ahead although the student is on the roster already, or the row has an account."
    )


class ConfirmIn(Input):
    confirm: bool = Field(
        default=False,
        description="You are the person whom the link names. Needed if your name and address are other than theirs, "
        "or if the link hands over work or another account's membership.",
    )


class AcceptIn(LinkIn, ConfirmIn):
    pass


class MailIn(Input):
    member_id: RowId | None = Field(None, description="One person; by default every student who has not joined.")
    renew: bool = Field(False, description="Also for those who have an unused link, which is then void.")


class MailOut(Output):
    queued: int
    without_address: int = Field(description="Those for whom staff have entered none.")


class InvitationsIn(Input):
    format: TableFormat = "xlsx"
    renew: bool = Field(False, description="Also for those who have an unused link, which is then void.")
