"""The OpenAPI document, and Schemathesis's calls by it."""

import json
import re
from functools import cache
from itertools import product
from random import Random
from urllib.parse import urlencode

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from tests.guards.callers import fill
from tests.guards.routes import ROWS, callers_of
from tests.signing import signed

CALLS = [row for row in ROWS if row.is_api or row.path.startswith("/webhooks/")]


@pytest.fixture
def document(callers):
    return callers.client.get("/openapi.json").json


@cache
def schema_from(text):
    return schemathesis.openapi.from_dict(json.loads(text))


@pytest.mark.sqlite
def test_the_document_is_valid_and_its_references_lead_somewhere(document):
    schemathesis.openapi.from_dict(document).validate()
    references = set(re.findall(r'"\$ref": "([^"]*)"', json.dumps(document)))
    assert references <= {f"#/components/schemas/{name}" for name in document["components"]["schemas"]}
    names = [operation["operationId"] for path in document["paths"].values() for operation in path.values()]
    assert len(names) == len(set(names))


def operations(callers, rows=CALLS):
    """Each call of the API in the table, with its entry in the document, and the course made ready for it."""
    schema = schema_from(callers.client.get("/openapi.json").text)
    for row in rows:
        callers.prepare(row.first)
        path = row.path.format(**callers.things).partition("?")[0]
        yield row, path, schema.find_operation_by_path(row.method, path)


@pytest.mark.sqlite
def test_every_body_and_every_reply_is_as_the_document_says(callers):
    for row, _path, operation in operations(callers):
        assert operation.body or not row.body, row
        response = callers.call(row, *callers_of(row)[:1] or ["student"])
        if response.is_json:
            operation.validate_response(response)


_drawn = {}


def drawn_cases(operation, count):
    """Drawn once for both databases: cases that fit the document, and cases that break it."""
    if (operation.label, count) not in _drawn:
        cases = _drawn[operation.label, count] = []
        for mode in schemathesis.GenerationMode if operation.body or operation.query else ():

            @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def draw(case):
                cases.append(case)

            draw()
    return _drawn[operation.label, count]


def body_of(case, valid, turn):
    """Every other one is the row's valid body with one drawn field, as a wholly drawn one seldom reaches an action."""
    options = case.as_transport_kwargs(base_url="http://localhost")
    if "json" not in options:
        return options["data"] if isinstance(options.get("data"), bytes) else b""
    drawn = options["json"]
    if turn % 2 and drawn and isinstance(drawn, dict) and isinstance(valid, dict):
        drawn = valid | dict([Random(turn).choice([*drawn.items()])])
    return json.dumps(drawn).encode()


def send(callers, case, path, body, who):
    """At the row's own path, since drawn ids would name nothing."""
    headers = callers.tokens[who] if who else signed(callers.secret_for(path), body)[1]
    query = urlencode(case.query or {}, doseq=True, errors="replace")
    return callers.client.open(path, method=case.method, query_string=query, data=body, headers=headers, buffered=True)


@pytest.mark.parametrize(("count", "step"), [(2, 3), pytest.param(40, 1, marks=pytest.mark.full)])
def test_schemathesis_finds_no_server_error(callers, count, step):
    """The short form tries every third call. test_junk.py spoils each field of them all."""
    tried, succeeded, faults = set(), set(), []
    for row, path, operation in operations(callers, CALLS[::step]):
        for (turn, case), who in product(enumerate(drawn_cases(operation, count)), callers_of(row)):
            tried.add(operation.label)
            body = body_of(case, fill(row.body, callers.things), turn)
            try:
                status = send(callers, case, path, body, who).status_code
            except Exception as error:  # noqa: BLE001 - one run lists them all
                status = repr(error)
            callers.undo()
            if status not in range(500):
                faults.append(f"{row} {case.query} {body[:500]}: {status}")
            elif status < 400:
                succeeded.add(operation.label)
    assert not faults, "\n".join(faults)
    assert len(succeeded) > len(tried) / 2, "most calls were refused before they reached an action"
