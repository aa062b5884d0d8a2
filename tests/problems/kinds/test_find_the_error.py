import math
from collections import Counter

import pytest

import problems
from problems.marking.mistakes import FORWARD
from tests.problems.kinds.outcomes import CONVENTIONS, fixed, outcomes

NETWORK = {"cell": "rnn", "weights": {"h": {"W": [[0.4]], "U": [[0.2]], "b": [0.1]}}, "x": [[0.5], [0.8]], "h0": [0.1]}
LINES = [{"working": "tanh(0.2 × 0.1 + 0.4 × 0.5)", "value": 0.2165}, {"working": "<b>tanh(0.4633)", "value": 0.4328}]
GIVEN = {"network": NETWORK, "lines": LINES, "mistake": "no-bias"}
PROBLEM = fixed("find-the-error", **GIVEN)


def calculated(working):
    functions = {"σ": lambda a: 1 / (1 + math.exp(-a)), "tanh": math.tanh}
    return eval(working.replace("×", "*").replace("−", "-"), functions)


@pytest.mark.parametrize("convention", CONVENTIONS[::5])
@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_the_arithmetic_shown_is_sound_and_one_line_uses_the_wrong_rule(cell, convention):
    for problem in problems.generate("find-the-error", 1, 10, {"cell": cell}, convention):
        for line in problem.given.lines:
            for side in line.working.split(" = "):
                assert calculated(side) == pytest.approx(line.value, abs=0.00011), line
        forward = fixed(f"{cell}-forward", **problem.to_json()["given"]["network"])
        marks = forward.grade(
            {name: str(line.value) for name, line in zip(forward.parts, problem.given.lines, strict=True)}
        )
        [wrong] = [place for place, mark in enumerate(marks.parts.values()) if mark.status == "wrong"]
        assert problem.key() == {"line": "abcdefghijkl"[wrong], "value": list(forward.key().values())[wrong]}


def test_errors_are_of_many_sorts_and_in_every_line():
    variants = problems.generate("find-the-error", 1, 250)
    assert {problem.given.mistake for problem in variants} == {mistake.id for mistake in FORWARD} - {
        "reset-side",
        "sigmoid-sign",
    }
    lines = Counter(problem.key()["line"] for problem in variants)
    assert len(lines) == 12
    assert max(lines.values()) < len(variants) / 4


@pytest.mark.parametrize(
    ("line", "value", "expected"),
    [
        ("a", 0.3095, ["correct", "correct"]),
        ("a", 0.2165, ["correct", "error-copied"]),
        ("a", 0.4478, ["correct", "wrong"]),
        ("b", 0.4478, ["error-inherited", "carried"]),
        ("b", 0.4328, ["error-inherited", "error-copied"]),
    ],
)
def test_marking(line, value, expected):
    assert outcomes(PROBLEM, line=line, value=value) == expected


def test_the_statement_escapes_the_working_and_keeps_the_key():
    page = PROBLEM.statement("en") + str(PROBLEM.public_data())
    assert "&lt;b&gt;tanh" in page
    assert not any(secret in page for secret in ("0.3095", "no-bias", "Bias left out"))
    assert "Bias left out" in PROBLEM.solution("en")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lines": LINES * 2}, "needs 2 lines"),
        ({"lines": [{"working": "", "value": value} for value in (0.3095, 0.4478)]}, "No line is wrong"),
        ({"mistake": "ascent"}, "given.mistake"),
        ({"network": NETWORK | {"x": [[0.5]] * 5}}, "at most 4 steps"),
    ],
)
def test_a_bad_given_is_refused(change, cause):
    with pytest.raises(problems.BadProblemError, match=cause):
        fixed("find-the-error", **GIVEN | change)


def test_no_line_stands_out_by_its_signs_and_the_verdict_speaks_of_one_line():
    drawn = problems.generate("find-the-error", 0, 100)
    assert "zero-initial-state" in {problem.given.mistake for problem in drawn}
    for problem in drawn:
        assert not any(odd in line.working for line in problem.given.lines for odd in ("−−", "−("))
        if problem.given.mistake == "zero-initial-state":
            assert "in this line" in problem.solution("en")


def test_the_value_is_shown_as_it_was_read():
    [problem] = problems.generate("find-the-error", 0)
    part = problem.parts["value"]
    assert "<mn>−0.25</mn>" in problem.echo(part, problem.read(part, "-1/4"))
