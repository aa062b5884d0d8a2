"""What `/openapi.json` says beyond the models: who may call, the types in paths, and bodies that views read raw."""

import json
import re
from typing import Any

from flask import Flask
from pydantic import BaseModel
from werkzeug.routing import Rule, parse_converter_args

from service.platform.db import MAX_ID, Json
from service.platform.web.failures import Failure

UPLOAD: Json = {"x-upload": True}
"""For `@blueprint.doc(extensions=...)` on a view that calls `uploaded`."""


def signed_body(model: type[BaseModel]) -> Json:
    """For `@blueprint.doc(extensions=...)` on a webhook."""
    return {"x-signed": model}


_PATH_PARAMETER = re.compile(r"<(?:(\w+)(?:\((.*?)\))?:)?(\w+)>")
"""A converter, its arguments, and the name."""
_FILE = {"type": "string", "format": "binary"}
_UPLOADS = {
    "application/octet-stream": {"schema": _FILE},
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}},
}
_SIGNATURE = {
    "webhook-id": "Unique for each message. A repeat gets the stored reply.",
    "webhook-timestamp": "Seconds since 1970, within five minutes of now.",
    "webhook-signature": "By the Standard Webhooks scheme.",
}


def _json_of(model: type[BaseModel], spec: Json) -> Json:
    """Adds the model to the components, under names like those that APIFlask gives."""
    name, schemas = model.__name__, spec["components"]["schemas"]
    schemas[name] = model.model_json_schema(ref_template=f"#/components/schemas/{name}.{{model}}")
    schemas.update({f"{name}.{inner}": schema for inner, schema in schemas[name].pop("$defs", {}).items()})
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}


def _describe_body(operation: Json, spec: Json) -> None:
    if operation.pop("x-upload", False):
        operation["requestBody"] = {"required": True, "content": _UPLOADS}
    if model := operation.pop("x-signed", None):
        operation["requestBody"] = {"required": True, "content": _json_of(model, spec)}
        operation["parameters"] += [
            {"in": "header", "name": name, "required": True, "description": meaning, "schema": {"type": "string"}}
            for name, meaning in _SIGNATURE.items()
        ]


def _describe_files(operation: Json) -> None:
    """Generated clients know few media types, and return bytes only under this one."""
    content = operation["responses"].get("200", {}).get("content", {})
    if content and "application/json" not in content:
        content["application/octet-stream"] = {"schema": _FILE}


def _schema_of(converter: str, arguments: str) -> Json:
    if converter == "id":
        return {"type": "integer", "minimum": 1, "maximum": MAX_ID}
    if converter == "any":
        return {"type": "string", "enum": sorted(parse_converter_args(arguments)[0])}
    return {"type": "string"}


def _describe_path(operation: Json, rule: Rule) -> None:
    """APIFlask takes all but its own `int` for text."""
    converters = {name: converter for *converter, name in _PATH_PARAMETER.findall(rule.rule)}
    for parameter in operation["parameters"]:
        if parameter["in"] == "path":
            parameter["schema"] = _schema_of(*converters[parameter["name"]])


def _name_schemas(spec: Json) -> None:
    """Client generators name a class after its title, and drop the second schema that has one."""
    for name, schema in spec["components"]["schemas"].items():
        _simplify(schema)
        schema["title"] = name.replace(".", " ")


def _simplify(schema: Any) -> None:
    """Drops inner titles, and gives a choice of fractions, which generators refuse, as a range with an explanation."""
    if isinstance(schema, dict):
        schema.pop("title", None)
        if any(isinstance(each, float) for each in schema.get("enum", ())):
            choices = schema.pop("enum")
            schema.update(minimum=min(choices), maximum=max(choices), description=f"One of {choices}.")
        inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("prefixItems", ())]
        for each in (*inner, schema.get("items"), schema.get("additionalProperties")):
            _simplify(each)


def _portable(digits: str) -> int | float:
    """Few readers of JSON take an integer past 64 bits, such as the bound of a seed."""
    return int(digits) if abs(int(digits)) < 2**63 else float(digits)


def complete(app: Flask, spec: Any) -> Any:
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    refusal = {"description": "Refused, with the cause", "content": _json_of(Failure, spec)}
    rules = {_PATH_PARAMETER.sub(r"{\3}", rule.rule): rule for rule in app.url_map.iter_rules()}
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            if path.startswith("/api/"):
                operation["security"] = [{"token": []}]
            operation["responses"]["4XX"] = refusal
            _describe_path(operation, rules[path])
            _describe_body(operation, spec)
            _describe_files(operation)
    _name_schemas(spec)
    return json.loads(json.dumps(spec), parse_int=_portable)
