"""What a platform sends, read into models. Unknown fields are ignored, as the specifications ask."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from service.integrations.lti.schemas import Opaque, SecureUrl, Url
from service.people.courses.models import Role

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLATFORM_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMN_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_COLUMN_SCOPE = COLUMN_SCOPE + ".readonly"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

SET_PARAMETER = "gatework_set"

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
_ADMINISTRATORS = {
    f"http://purl.imsglobal.org/vocab/lis/v2/{role}"
    for role in ("institution/person#Administrator", "system/person#Administrator", "system/person#SysAdmin")
}
_ASSISTANTS = {"Instructor#TeachingAssistant", "Instructor#Grader", "TeachingAssistant"}


def course_role(roles: Collection[str]) -> Role | None:
    """Roles in the institution or the system say nothing of this course. Moodle's roster uses short names."""
    names = {role.removeprefix(f"{_MEMBERSHIP}#").removeprefix(f"{_MEMBERSHIP}/") for role in roles}
    principal = {name.partition("#")[0] for name in names}
    if _TEST_USER in roles:
        return "guest"
    if "Administrator" in principal:
        return "instructor"
    # Open edX gives an assistant's sub-role to the learners who moderate its forums.
    if "Learner" in principal and "Instructor" not in names:
        return "student"
    # Canvas sends an assistant as an instructor too.
    if names & _ASSISTANTS:
        return "assistant"
    if "Instructor" in principal:
        return "instructor"
    return "guest" if "ContentDeveloper" in principal else None


def _tidy(value: object) -> str | None:
    """Text that only describes must never stop a launch. A variable that a platform lacks arrives as `$Its.name`."""
    if not isinstance(value, str) or value.startswith("$"):
        return None
    return " ".join(value.replace("\0", "").split())[:200] or None


Label = Annotated[str | None, BeforeValidator(_tidy)]
OptionalUrl = Annotated[Url | None, BeforeValidator(lambda value: value or None)]


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)


class LmsPerson(Message):
    subject: Opaque
    roles: list[str]
    name: Label = None
    given_name: Label = None
    family_name: Label = None
    email: Label = None
    student_id: Label = None

    @property
    def role(self) -> Role | None:
        return course_role(self.roles)

    @property
    def is_enrolled(self) -> bool:
        """In any role, even one that is not let in, such as an observer's."""
        return any(role.startswith(_MEMBERSHIP) for role in self.roles)

    @property
    def administers_lms(self) -> bool:
        return not self.is_enrolled and not _ADMINISTRATORS.isdisjoint(self.roles)

    @property
    def builds_courses(self) -> bool:
        """Designers and the LMS's administrators place links and set courses up, without teaching them."""
        return (self.role in ("instructor", "guest") and _TEST_USER not in self.roles) or self.administers_lms

    @property
    def full_name(self) -> str | None:
        return self.name or " ".join(filter(None, (self.given_name, self.family_name))) or None


class LinkRequest(Message):
    deep_link_return_url: Url
    accept_types: list[str]
    accept_multiple: bool | None = None
    accept_lineitem: bool | None = None
    data: str | None = None


class Launch(LmsPerson):
    subject: Opaque = Field(validation_alias="sub")
    roles: list[str] = Field(validation_alias=CLAIM + "roles")
    student_id: Label = Field(None, validation_alias=AliasPath(CLAIM + "lis", "person_sourcedid"))
    version: Literal["1.3.0"] = Field(validation_alias=CLAIM + "version")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(validation_alias=CLAIM + "message_type")
    deployment_id: Opaque = Field(validation_alias=CLAIM + "deployment_id")
    context_id: Opaque | None = Field(None, validation_alias=AliasPath(CLAIM + "context", "id"))
    context_title: Label = Field(None, validation_alias=AliasPath(CLAIM + "context", "title"))
    link_id: Opaque | None = Field(None, validation_alias=AliasPath(CLAIM + "resource_link", "id"))
    link_title: Label = Field(None, validation_alias=AliasPath(CLAIM + "resource_link", "title"))
    set_key: Label = Field(None, validation_alias=AliasPath(CLAIM + "custom", SET_PARAMETER))
    product: Label = Field(None, validation_alias=AliasPath(CLAIM + "tool_platform", "product_family_code"))
    locale: Label = Field(None, validation_alias=AliasPath(CLAIM + "launch_presentation", "locale"))
    scopes: list[str] | None = Field(None, validation_alias=AliasPath(_GRADES, "scope"))
    column_url: OptionalUrl = Field(None, validation_alias=AliasPath(_GRADES, "lineitem"))
    columns_url: OptionalUrl = Field(None, validation_alias=AliasPath(_GRADES, "lineitems"))
    roster_url: OptionalUrl = Field(None, validation_alias=AliasPath(_ROSTER, "context_memberships_url"))
    link_request: LinkRequest | None = Field(None, validation_alias=LINKING + "deep_linking_settings")


class RosterEntry(LmsPerson):
    subject: Opaque = Field(validation_alias="user_id")
    student_id: Label = Field(None, validation_alias="lis_person_sourcedid")
    status: str | None = None


class LmsRoster(Message):
    members: list[RosterEntry]


class LmsColumn(Message):
    url: Url = Field(validation_alias="id")
    maximum: float | None = Field(None, validation_alias="scoreMaximum")
    set_key: Label = Field(None, validation_alias="resourceId")


class TokenGrant(Message):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 3600


class Configuration(Message):
    issuer: Url
    authorization_endpoint: SecureUrl
    registration_endpoint: SecureUrl
    token_endpoint: SecureUrl
    jwks_uri: SecureUrl
    authorization_server: Label = None
    scopes_supported: list[str] | None = None
    product: Label = Field(None, validation_alias=AliasPath(_PLATFORM_CONFIGURATION, "product_family_code"))


class Registered(Message):
    client_id: Opaque
    deployment_id: Opaque | None = Field(
        None, validation_alias=AliasChoices(AliasPath(TOOL_CONFIGURATION, "deployment_id"), "deployment_id")
    )
    """Canvas gives it at the top level."""
