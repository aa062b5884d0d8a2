"""Each field of each kind, spoiled in turn: the problem is refused in both languages, or else it works."""

import pytest

import problems
from tests.problems.kinds.test_every_kind import CHINESE

ODD_VALUES = (
    None,
    True,
    0,
    -1,
    1,
    0.5,
    10**7,
    "",
    " ",
    "x",
    "@x {x}",
    "x" * 30_000,
    [],
    [0],
    ["a", "b", "c"],
    {},
    {"x": 1},
)


def spoiled(data):
    """Copies with one value replaced or left out. Of a list, the first entry stands for all."""
    yield from ODD_VALUES
    if isinstance(data, dict):
        for name, value in data.items():
            yield {other: each for other, each in data.items() if other != name}
            yield from (data | {name: odd} for odd in spoiled(value))
    elif isinstance(data, list) and data:
        yield from (data[1:], data + data[:1])
        yield from ([odd, *data[1:]] for odd in spoiled(data[0]))


def outcome(spec):
    """A refusal, or None for a problem whose every page and key work."""
    try:
        problem = problems.load(spec)
    except problems.BadProblemError as error:
        return error.text
    problem.statement("zh"), problem.solution("zh"), problem.figure("zh", {}), problem.numeric_keys()
    assert problem.grade(problem.key()).score == 1, spec
    return None


@pytest.mark.parametrize("step", [3, pytest.param(1, marks=pytest.mark.full)], ids=["a third", "all"])
@pytest.mark.parametrize("kind", problems.kind_names())
def test_a_spoiled_field_is_refused_in_both_languages_or_does_no_harm(kind, step):
    """In the short form each field still gets five or six of the odd values, and each kind starts at another."""
    [problem] = problems.generate(kind, 1)
    options = problem.options_model().model_dump(mode="json")
    specs = [{"kind": kind, "given": given} for given in spoiled(problem.to_json()["given"])]
    specs += [{"kind": kind, "seed": 1, "options": each} for each in spoiled(options)]
    refusals = set(map(outcome, specs[problems.kind_names().index(kind) % step :: step])) - {None}
    assert refusals
    assert [text for text in refusals if not CHINESE.search(text.zh) or " or " in text.zh] == []


def test_a_number_in_quotes_is_told_so():
    assert "without quotes" in outcome({"kind": "rnn-forward", "seed": 1, "options": {"steps": "3"}}).en
    assert "whole number" in outcome({"kind": "rnn-forward", "seed": 1, "options": {"steps": "three"}}).en
