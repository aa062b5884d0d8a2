"""The kind `worksheet`, as an instructor writes it and a student sits it."""

import json
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from ruamel.yaml import YAML

import problems

GALLERY = problems.kind("worksheet").starting_points()
MATRIX = {"from": -0.9, "to": 0.9, "step": 0.1}
GATED = {
    "title": {"en": "A minimal gated unit", "zh": "最小门控单元"},
    "steps": 2,
    "values": {
        "W_f": MATRIX | {"shape": [2, 3]},
        "U_f": MATRIX | {"shape": [2, 2]},
        "b_f": [0.1, -0.2],
        "W_n": MATRIX | {"shape": [2, 3]},
        "U_n": [[0.5, -0.3], [0.2, 0.4]],
        "x[t]": {"shape": [3], "from": -1, "to": 1, "step": 0.1},
        "y": {"one_of": [[0.5, 0], [0, 0.5]]},
        "h[0]": [0.3, -0.4],
    },
    "equations": [
        "f[t] = sigmoid(W_f @ x[t] + U_f @ h[t-1] + b_f)",
        "n[t] = tanh(W_n @ x[t] + U_n @ (f[t] * h[t-1]))",
        "h[t] = (1 - f[t]) * h[t-1] + f[t] * n[t]",
        "L = sum((h[T] - y)^2) / 2",
    ],
    "ask": ["f", "n", "h", "L", "dL/dh", "dL/dW_f"],
    "where": ["L > 0.05"],
    "mistakes": [{"id": "gate-left-out", "equation": "n[t] = tanh(W_n @ x[t] + U_n @ h[t-1])", "feedback": "Gate it."}],
}


def stored(problem):
    return problems.load(json.loads(json.dumps(problem.to_json())))


def by_hand(problem, wrong="", **miscopied):
    """The forward pass to four decimals, with one habit."""
    given = {name: np.array(value) for name, value in problem.to_json()["given"]["values"].items()} | miscopied
    h, page = given["h[0]"], {}
    for t, x in enumerate(given["x[t]"], 1):
        recurrent = given["U_f"].T if wrong == "transposed" else given["U_f"]
        bias = 0 if wrong == "no bias" else given["b_f"]
        f = page[f"f[{t}]"] = (1 / (1 + np.exp(-(given["W_f"] @ x + recurrent @ h + bias)))).round(4)
        n = page[f"n[{t}]"] = np.tanh(given["W_n"] @ x + given["U_n"] @ (h if wrong == "no gate" else f * h)).round(4)
        h = page[f"h[{t}]"] = (f * h + (1 - f) * n if wrong == "swapped" else (1 - f) * h + f * n).round(4)
    page["L"] = (((h - given["y"]) ** 2).sum() / (1 if wrong == "no half" else 2)).round(4)
    return {name: str(value.tolist()) for name, value in page.items()}


def lost(problem, answers):
    marks = problem.grade(answers).parts
    return {name: marks[name].mistake for name in answers if marks[name].credit < 1}


@pytest.fixture(scope="module")
def variants():
    return [stored(problem) for problem in problems.generate("worksheet", 1, 20, GATED)]


def test_variants_differ_meet_their_condition_and_keep_the_format(variants):
    assert len({json.dumps(each.to_json()) for each in variants}) == len(variants)
    assert {str(each.given.values["y"]) for each in variants} == {"[0.5, 0.0]", "[0.0, 0.5]"}
    for problem in variants:
        assert problem.to_json()["given"].keys() == GATED.keys()
        assert float(problem.key()["L"]) >= 0.05
        assert list(problem.parts) == [
            *("f[1]", "n[1]", "h[1]", "f[2]", "n[2]", "h[2]", "L", "dL/dh[2]", "dL/dh[1]", "dL/dW_f")
        ]
        assert lost(problem, by_hand(problem)) == {}
        assert problem.heading.zh == "最小门控单元"
        assert problem.named_mistakes()["gate-left-out"].feedback.en == "Gate it."


@pytest.mark.parametrize(
    ("habit", "expected"),
    [
        ("no gate", {"n[1]": "gate-left-out", "n[2]": "gate-left-out"}),
        ("no bias", {"f[1]": "term-left-out", "f[2]": "term-left-out"}),
        ("swapped", {"h[1]": "complement", "h[2]": "complement"}),
        ("no half", {"L": "factor-left-out"}),
        ("transposed", {"f[1]": "transposed", "f[2]": "transposed"}),
    ],
)
def test_a_wrong_equation_is_named_and_the_rest_carries(variants, habit, expected):
    found = [lost(problem, by_hand(problem, habit)) for problem in variants]
    assert all(each and each.items() <= expected.items() for each in found)


def test_the_manuals_worksheets_can_be_set():
    manual = (Path(__file__).parents[3] / "docs" / "worksheets.md").read_text("utf-8")
    examples = [YAML(typ="safe").load(block) for block in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)]
    assert [problems.trial(each["kind"], each["options"]).passed for each in examples] == [True, True]


def test_feedback_names_the_sheets_own_quantities_in_both_languages(variants):
    mark = variants[0].grade(by_hand(variants[0], "no bias")).parts["f[1]"]
    assert mark.feedback == ("You left out the term b_f.", "你漏掉了 b_f 这一项。")


def test_a_miscopied_number_is_charged_once(variants):
    for problem in variants:
        assert list(lost(problem, by_hand(problem, **{"h[0]": np.array([0.3, 0.4])})).values()) == ["miscopied-value"]


def test_names_mean_nothing_by_their_spelling():
    given = {
        "steps": 1,
        "values": {"d": 2, "a_1": 3, "e": 5, "dh": 7, "h_prev": 11, "Γ_u[0]": 13},
        "equations": ["Γ_u[t] = Γ_u[t-1] + d * a_1", "h = e^2 + dh * h_prev + Γ_u[1]"],
        "ask": ["Γ_u", "h", "dh/dd"],
    }
    assert problems.load({"kind": "worksheet", "given": given}).key() == {"Γ_u[1]": "19", "h": "121", "dh/dd": "3"}


def test_a_count_must_be_exact_and_may_have_commas():
    given = {"values": {"n": 100, "m": 25}, "equations": ["p = 4 n (n + m + 1)"], "ask": ["p"]}
    problem = problems.load({"kind": "worksheet", "given": given})
    assert [problem.grade({"p": typed}).score for typed in ("50,400", "50401", "50400.0")] == [1, 0, 1]


def test_a_large_count_that_is_one_out_is_wrong_and_carries():
    values, equations = {"n": 128, "d": 100}, ["p = 2 * 4 * n * (d + n + 1)", "total = p + 5000 * d"]
    [problem] = problems.generate(
        "worksheet", 1, options={"values": values, "equations": equations, "ask": ["p", "total"]}
    )
    assert lost(problem, {"p": "234496", "total": "734496"}) == {}
    assert list(lost(problem, {"p": "234497", "total": "734497"})) == ["p"]
    assert list(lost(problem, {"p": "134496", "total": "634495"})) == ["p", "total"]


def test_a_slip_in_one_link_of_a_chain_of_numbers_costs_once():
    links = {"dh[1]/dh[0]": 0.7, "dh[2]/dh[1]": 0.8, "dh[3]/dh[2]": 0.9}
    values = {"w[t]": list(links.values()), "h[0]": 1}
    options = {"steps": 3, "values": values, "equations": ["h[t] = w[t] h[t-1]"], "ask": [*links, "dh[3]/dh[0]"]}
    [problem] = problems.generate("worksheet", 1, options=options)
    for link in links:
        page = links | {link: links[link] - 0.0317}
        page["dh[3]/dh[0]"] = math.prod(page.values())
        assert list(lost(problem, {name: f"{value:.4f}" for name, value in page.items()})) == [link]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("r * (U @ h) + b", lambda r, u, h, b: u @ (r * h) + b),
        ("r * (U @ h + b)", lambda r, u, h, b: u @ (r * h) + b),
        ("(h @ U) * r + b", lambda r, u, h, b: (r * h) @ u + b),
        ("U @ (h * r) + b", lambda r, u, h, b: r * (u @ h) + b),
        ("(r * h) @ U + b", lambda r, u, h, b: r * (h @ u) + b),
    ],
)
def test_a_gate_on_the_other_side_of_a_matrix_is_named(right, wrong):
    values = {"r": [0.3, 0.8], "U": [[0.5, -0.7], [0.9, 0.4]], "h": [0.6, -0.2], "b": [0.1, 0.35]}
    options = {"values": values, "equations": [f"n = tanh({right})"], "ask": ["n"]}
    [problem] = problems.generate("worksheet", 1, options=options)
    answer = np.tanh(wrong(*map(np.array, values.values()))).round(4)
    assert lost(problem, {"n": str(answer.tolist())}) == {"n": "wrong-order"}


def test_a_slip_in_an_unasked_forward_step_costs_once():
    equations = ["h = tanh(0.7 x)", "a = sigmoid(2 h)", "b = exp(-h)", "c = h^2 + x"]
    problem = problems.load(
        {"kind": "worksheet", "given": {"values": {"x": 0.9}, "equations": equations, "ask": [*"abc"]}}
    )
    h = math.tanh(0.63) + 0.0713
    answers = {"a": 1 / (1 + math.exp(-2 * h)), "b": math.exp(-h), "c": h * h + 0.9}
    assert lost(problem, {name: f"{value:.4f}" for name, value in answers.items()}) == {"a": None}


MIXED = {
    "prompt": {"en": "A layer has {{n}} units, and $w = {{w}}$.", "zh": "某层有 {{n}} 个单元，$w = {{w}}$。"},
    "values": {"n": {"from": 3, "to": 9, "step": 1}, "w": {"shape": [2], "from": 1, "to": 2}, "x": [0.5, -1]},
    "equations": ["p = n * (n + 3)", "L = tanh(dot(w, x))"],
    "ask": ["p", "L"],
    "derive": ["dL/dw"],
    "hide": ["n", "w", "p"],
    "names": {"p": {"en": "parameters", "zh": "参数个数"}},
    "weights": {"p": 3},
    "parts": [
        {"id": "W", "kind": "shape", "weight": 2, "options": {"prompt": "The shape of $W$?", "key": "{{n}} x 2"}},
        {"kind": "choice", "options": {"prompt": "Units?", "right": ["{{n}}"], "wrong": ["10", "11"]}},
        {"kind": "word", "options": {"prompt": "Which gate?", "key": [{"en": "forget gate", "zh": "遗忘门"}]}},
        {"kind": "formula", "options": {"prompt": "Twice x?", "key": "2x", "symbols": ["x"]}},
        {"kind": "number", "options": {"prompt": "Half?", "key": "0.5"}},
    ],
}


def test_the_sign_of_a_price_does_not_put_a_placeholder_in_maths():
    given = {"values": {"w": [1, 2]}, "equations": ["y = sum(w)"], "ask": ["y"], "prompt": "It costs $5 at {{w}}."}
    priced, plain = (
        str(problems.generate("worksheet", 0, 1, given | {"prompt": prompt})[0].statement("en"))
        for prompt in (given["prompt"], given["prompt"].replace("$", "€"))
    )
    assert priced.replace("$5", "€5") == plain


def test_parts_of_many_kinds_share_a_stem_that_shows_the_drawn_values():
    for problem in map(stored, problems.generate("worksheet", 0, 5, MIXED)):
        n = int(problem.given.values["n"])
        assert [part.weight for part in problem.parts.values()] == [3, 1, 1, 2, 1, 1, 1, 1]
        assert f"某层有 {n} 个单元" in problem.statement("zh")
        assert problem.grade(problem.key()).score == 1
        right = next(choice.id for choice in problem.parts["part2"].choices if choice.label.en == str(n))
        typed = {"W": f"({n}, 2)", "part2": right, "part3": "遗忘门。", "derive:dL/dw": "x (1 - L^2)", "p": "1"}
        assert problem.grade(typed).score == pytest.approx(5 / 11)
        assert problem.grade({"W": f"2×{n}"}).parts["W"].mistake == "shape-reversed"


def test_what_is_hidden_is_in_neither_the_statement_nor_the_data():
    [problem] = problems.generate("worksheet", 0, 1, MIXED)
    assert "n+3" not in problem.statement("en").striptags()
    assert "n + 3" not in json.dumps(problem.public_data())
    assert "n+3" in problem.solution("en").striptags()
    assert problem.figure("en", {}) is None
    assert problem.parts["p"].label.en == "parameters, $p$"


def test_a_written_part_is_judged_by_its_rubric():
    written = problems.kind("own-concept").options_model().model_dump()
    [problem] = problems.generate("worksheet", 0, 1, {"parts": [{"kind": "own-concept", "options": written}]})
    assert stored(problem).grade(problem.key()).parts["part1"].points["range"].earned


@pytest.mark.parametrize("name", GALLERY)
def test_each_ready_worksheet_is_marked_fairly_and_shown_in_both_languages(name):
    assert problems.trial("worksheet", GALLERY[name]).passed
    [problem] = map(stored, problems.generate("worksheet", 3, 1, GALLERY[name]))
    assert problem.grade(problem.key()).score == 1
    assert problem.heading.zh == GALLERY[name]["title"]["zh"]
    for page in (problem.statement("zh"), problem.solution("en"), problem.figure("en", {}) or ""):
        ElementTree.fromstring(f"<page>{page}</page>".replace("<wbr>", ""))
        assert "<code>" not in page


def test_the_trial_tells_the_author_which_mistakes_hide():
    equal_gates = {
        "values": {"w_f": 0.4, "w_i": 0.4, "x": 0.5, "c": 0.2, "g": 0.7},
        "equations": ["f = sigmoid(w_f x)", "i = sigmoid(w_i x)", "m = f c + i g"],
        "ask": ["f", "i", "m"],
    }
    report = problems.trial("worksheet", equal_gates)
    assert report.passed
    assert any("f and i changed places" in finding.text.en for finding in report.findings if not finding.ok)
    assert problems.trial("number") is None


@pytest.mark.parametrize("kind", ["worksheet", "lstm-backward"])
def test_the_diagram_has_a_box_for_each_step_and_keeps_answers_as_text(kind):
    [problem] = problems.generate(kind, 0)
    first = next(iter(problem.parts))
    figure = ElementTree.fromstring(problem.figure("en", {first: "<b>%(x)s"}))
    boxes = {node.get("data-part"): node for node in figure.iterfind(".//*[@data-part]")}
    assert {name for name in problem.parts if name[-1] in "12]"} <= boxes.keys() <= problem.parts.keys()
    assert [node.find("text").text for node in boxes.values() if node.find("text").text] == ["<b>%(x)s"]


@pytest.mark.parametrize(
    ("typed", "status"), [("2*h*(1 - h^2)", "correct"), ("sqrt(b)", "wrong"), ("r*h", "wrong"), ("b/0", "invalid")]
)
def test_a_derivation_is_marked_though_an_equation_has_no_value_at_some_points(typed, status):
    values = {name: {"from": 0.2, "to": 1, "step": 0.1} for name in ("w", "x", "b")}
    options = {"values": values, "equations": ["r = log(w*x)", "h = tanh(r + b)", "L = h^2"], "derive": ["dL/db"]}
    [problem] = problems.generate("worksheet", 1, 1, options)
    assert problem.grade({"derive:dL/db": typed}).parts["derive:dL/db"].status == status


def test_the_floor_of_what_has_no_value_at_some_points_stops_no_marking():
    values = {name: {"from": 0.2, "to": 1, "step": 0.1} for name in ("w", "x", "b")}
    equations = ["r = log(w*x)", "n = floor(r)", "h = tanh(n + b)", "L = h^2"]
    [problem] = problems.generate("worksheet", 1, 1, {"values": values, "equations": equations, "derive": ["dL/db"]})
    assert problem.grade({"derive:dL/db": "b/0"}).parts["derive:dL/db"].status == "invalid"


def test_a_key_is_right_though_its_rounding_error_overflows():
    values, equations = {"a": 0.5, "c": 0.25, "w": 1e-300}, ["r = a*a - c", "y = w * exp(1e9 * r)"]
    [problem] = problems.generate("worksheet", 1, 1, {"values": values, "equations": equations, "ask": ["y"]})
    assert problem.grade(problem.key()).score == 1


def test_a_slope_that_is_a_whole_gradient_can_be_left_out():
    values = {"W": [[0.5, -0.3], [0.2, 0.8]], "x": {"from": 0.1, "to": 0.9, "shape": [2]}}
    options = {"values": values, "equations": ["h = tanh(W @ x)", "L = sum(h)"], "ask": ["dL/dx"]}
    [problem] = problems.generate("worksheet", 1, 1, options)
    assert problem.grade({"dL/dx": "0.7, 0.5"}).parts["dL/dx"].mistake == "no-activation-derivative"


def test_rounding_is_forgiven_after_a_computed_power_of_a_negative_number():
    options = {"values": {"w": -0.13, "n": 2}, "equations": ["p = w^(2*n)", "y = 100 p"], "ask": ["y"]}
    [problem] = problems.generate("worksheet", 1, 1, options)
    assert problem.grade({"y": str(100 * round(0.13**4, 4))}).parts["y"].status == "correct"


def test_an_activation_that_is_multiplied_by_one_has_a_solution():
    values = {"x[t]": [0.3, 0.4], "h[0]": 0.2}
    options = {"steps": 2, "values": values, "equations": ["h[t] = 1 * tanh(2 h[t-1] + x[t])"], "ask": ["h"]}
    [problem] = problems.generate("worksheet", 1, 1, options)
    assert f"{math.tanh(0.7):.4f}" in problem.solution("en")


def test_a_key_whose_entries_lie_on_both_sides_of_noise_takes_its_own_printed_form():
    given = {"values": {"v": [1.2, 0.9]}, "equations": ["w = v / 10^12"], "ask": ["w"]}
    problem = problems.load({"kind": "worksheet", "given": given})
    assert [problem.grade(sheet).score for sheet in (problem.key(), {"w": "0, 0"})] == [1, 0]


def test_a_draw_that_has_a_value_only_by_the_order_of_a_sum_is_not_set():
    values = {"x": {"from": -1, "to": 1, "step": 0.1, "shape": [8]}}
    options = {"values": values, "equations": ["p = (0 - 0.5)^(sum(x))"], "ask": ["p"]}
    for problem in map(stored, problems.generate("worksheet", 1, 40, options)):
        assert problem.grade(problem.key()).score == 1
