"""Blueprints that are closed by default: pages need a signed-in browser and a CSRF token, the API a bearer token."""

from collections.abc import Callable
from functools import wraps
from types import GenericAlias
from typing import Any, ParamSpec, TypeVar

from apiflask import APIBlueprint
from flask import Response, current_app, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from service.platform.web.context import admit, bearer, bearer_token, session_token, visitor
from service.platform.web.failures import wants_json
from service.platform.web.resending import reply_if_sent_before
from service.platform.web.sessions import check_csrf_token

ViewT = TypeVar("ViewT", bound=Callable[..., object])
Arguments = ParamSpec("Arguments")
Shortcut = Callable[..., ResponseReturnValue | None]

_describing = APIBlueprint("describing", __name__)
_public_views: set[Callable[..., object]] = set()
_shortcuts: dict[Callable[..., object], Shortcut] = {}


def public(view: ViewT) -> ViewT:
    """Open a page to people who are not signed in."""
    _public_views.add(view)
    return view


def is_public(endpoint: str) -> bool:
    return current_app.view_functions[endpoint] in _public_views


def with_shortcut(shortcut: Shortcut) -> Callable[[ViewT], ViewT]:
    """For a call so frequent that finding its user is worth saving.

    The shortcut is given a token that is not yet checked, its use, and the view's arguments. It must check the token
    in its own statement. If it returns None, the request goes on to the guard and the view.
    """

    def register(view: ViewT) -> ViewT:
        _shortcuts[view] = shortcut
        return view

    return register


def _guard_page() -> ResponseReturnValue | None:
    view = current_app.view_functions[request.endpoint or ""]
    if token := view in _shortcuts and session_token():
        check_csrf_token()
        if answer := _shortcuts[view](token, "browser", **request.view_args or {}):
            return answer
    if request.method == "POST" and not wants_json() and (reply := reply_if_sent_before()):
        return reply
    if view not in _public_views:
        admit(visitor())
    if not token:
        check_csrf_token()
    return None


def _guard_api() -> ResponseReturnValue | None:
    shortcut = _shortcuts.get(current_app.view_functions[request.endpoint or ""])
    token = bearer_token()
    if shortcut and token and (answer := shortcut(token, "api", **request.view_args or {})):
        return answer
    admit(bearer())
    return None


def page_blueprint(name: str) -> APIBlueprint:
    """A template's name is its path under `service/`, with `templates/` left out: `courses/home.html`."""
    blueprint = APIBlueprint(name, __name__, enable_openapi=False)
    blueprint.before_request(_guard_page)
    return blueprint


def api_blueprint(name: str) -> APIBlueprint:
    blueprint = APIBlueprint(f"{name}_api", __name__, url_prefix="/api/v1", tag=name.replace("_", " ").capitalize())
    blueprint.before_request(_guard_api)
    return blueprint


def many(model: type[BaseModel]) -> Any:
    """`list[model]` for `output`, which takes it although its annotations say otherwise."""
    return GenericAlias(list, model)


def no_content(view: Callable[Arguments, None]) -> Callable[Arguments, ResponseReturnValue]:
    """For an API view that returns nothing: it answers 204, and is described so."""

    @wraps(view)
    def answer(*args: Arguments.args, **kwargs: Arguments.kwargs) -> ResponseReturnValue:
        view(*args, **kwargs)
        return Response(status=204)

    described: Callable[Arguments, ResponseReturnValue] = _describing.output({}, status_code=204)(answer)
    return described
