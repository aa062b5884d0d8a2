"""The Flask application."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import orjson
from apiflask import APIFlask
from flask import Request, Response, request
from flask.json.provider import DefaultJSONProvider
from pydantic_core import from_json

from service.platform.errors import RefusalError
from service.platform.features import feature_modules
from service.platform.i18n import _
from service.platform.site import Site
from service.platform.web import context, failures, openapi, resending, returning, safety, sessions, templating
from service.platform.web.static_files import send_static

_DEEPEST = 201


class _Json(DefaultJSONProvider):
    """orjson is quicker, and refuses NaN and broken Unicode."""

    def dumps(self, obj: Any, **_options: Any) -> str:
        return orjson.dumps(obj, default=self.default, option=orjson.OPT_NON_STR_KEYS).decode()

    def loads(self, s: str | bytes, **_options: Any) -> Any:
        data = s.encode() if isinstance(s, str) else s
        if data.count(b"[") + data.count(b"{") > _DEEPEST:
            # orjson takes more nesting than Python's own recursion does. This parser raises past _DEEPEST levels.
            from_json(data)
        return orjson.loads(data)


class _Request(Request):
    def on_json_loading_failed(self, e: ValueError | None) -> Any:
        if not self.get_data():
            return {}
        if e is None:
            raise RefusalError(_("Send JSON, with Content-Type: application/json."), "body")
        if isinstance(e, orjson.JSONDecodeError):
            raise RefusalError(_("This is not valid JSON, at character %(place)s.", place=e.pos + 1), "body")
        raise RefusalError(_("This is not valid JSON, or is nested too deeply."), "body")


class _App(APIFlask):
    jinja_environment = templating.Templates

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view is a coroutine, and Flask would ask of each function at each request."""
        return func

    def send_static_file(self, filename: str) -> Response:
        return send_static(filename)

    def log_exception(self, exc_info: Any) -> None:
        """Flask's own message has the path in it, which can hold a link's secret."""
        self.logger.error("%s failed", request.endpoint, exc_info=exc_info)


def create_app(site: Site) -> APIFlask:
    app = _App("service", title="Gatework", version=version("gatework"), docs_path=None, json_errors=False)
    app.config.update(OPENAPI_VERSION="3.1.0", AUTO_SERVERS=False, AUTO_OPERATION_ID=True)
    # One entry describes every refusal.
    app.config.update(AUTO_404_RESPONSE=False, AUTO_VALIDATION_ERROR_RESPONSE=False)
    app.json, app.request_class = _Json(app), _Request
    app.spec_processor(lambda spec: openapi.complete(app, spec))
    safety.install(app, site)
    context.install(app, site)
    sessions.install(app)
    failures.install(app)
    resending.install(app)
    returning.install(app)
    templating.install(app)
    for module in (*feature_modules("pages"), *feature_modules("api")):
        app.register_blueprint(module.blueprint)
    return app
