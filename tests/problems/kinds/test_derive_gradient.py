import json
import re
from pathlib import Path

import pytest

import problems
from problems import Convention
from problems.cells import files
from problems.cells.cell import cell
from problems.kinds.derive_gradient.calculus import memory_of
from problems.kinds.derive_gradient.keys import keys_of
from problems.kinds.derive_gradient.names import QuantityNames
from problems.kinds.derive_gradient.questions import id_of, questions_of
from problems.marking.precise import with_digits
from problems.worksheet.expression import Reference

CELLS = [
    *((name, Convention()) for name in files.cell_names()),
    ("rnn", Convention(layout="separate", biases=0)),
    ("lstm", Convention(layout="separate", biases=2, peepholes=True)),
    ("gru", Convention(update="writes-new", reset="after", biases=2)),
]
A_NEW_CELL = """
title: Leaky
gates: [d, q]
states: [h, m, s]
equations:
  - d[t] = sigmoid(U_d @ h[t-1] + W_d @ x[t] + b_d)
  - q[t] = relu(U_q @ h[t-1] + W_q @ x[t] + b_q + 9)
  - m[t] = d[t] * m[t-1] + q[t] / (1 + s[t-1]^2)
  - s[t] = s[t-1] + exp(m[t] / 20)
  - h[t] = tanh(m[t] / 20) * s[t]
"""


def load(name, target, **convention):
    given = {"cell": name, "target": target, "convention": convention}
    return problems.load({"kind": "derive-gradient", "given": given})


def every_question(name, convention):
    for question in questions_of(cell(name, convention)).values():
        yield load(name, question.target, **convention.model_dump()), keys_of(question)


def run(keys, start, nudged=None):
    """Forward steps alone, to 60 digits, with 1e-25 added to one quantity as its target names it."""
    question, precision = keys.question, with_digits(60)
    chosen, two_steps = question.cell, question.level == "two-steps"
    cut = set(chosen.states) - {memory_of(chosen)} if question.memory_path_only else ()
    plain, values = run(keys, start) if nudged and cut else {}, {}

    def keep(name, time, value):
        key = id_of(name, time if two_steps else None)
        return values.setdefault(key, value + precision.exactly(1e-25) * (key == nudged))

    for time in question.times:
        for name, formula in keys.names.equations.items():
            read = [
                plain[id_of(each, time)]
                if plain and time == 2 and each.name in cut and each.index.offset
                else keep(each, time, start[keys.names.typed(each, time)])
                for each in formula.references
            ]
            keep(name, time, formula.compiled(precision.arithmetic)(read))
    return values | ({"L": values["L1"] + values["L2"]} if "L2" in values else {})


def check_keys(name, convention):
    for problem, keys in every_question(name, convention):
        point = keys.box.space.sample.precisely(0, 60)
        of, by = (side[1:] for side in keys.question.target.split("/"))
        slope = (run(keys, point, by)[of] - run(keys, point)[of]) / 1e-25
        key = problem.read(problem.parts["answer"], problem.key()["answer"]).formula
        assert float(with_digits(60).value(key, point)[0]) == pytest.approx(float(slope), rel=1e-9), (of, by)


@pytest.mark.parametrize(("name", "convention"), CELLS)
def test_every_key_agrees_with_a_difference_quotient(name, convention):
    check_keys(name, convention)


def test_a_new_cell_needs_only_its_file(monkeypatch, tmp_path):
    (tmp_path / "leaky.yaml").write_text(A_NEW_CELL)
    names = (*files.cell_names(), "leaky")
    files.shared()
    monkeypatch.setattr(files, "FOLDER", tmp_path)
    monkeypatch.setattr(files, "cell_names", lambda: names)
    check_keys("leaky", Convention())
    problem = load("leaky", "dm2/dW_d")
    assert "step 2 treats h1,s1 as constant" in problem.statement("en").striptags()
    assert problem.grade({"answer": "m_1 d_2 (1 - d_2) x_2"}).parts["answer"].mistake == "one-step-only"


@pytest.mark.parametrize(("name", "convention"), CELLS)
def test_printed_keys_earn_full_marks_and_known_mistakes_do_not(name, convention):
    possible = problems.kind("derive-gradient").possible_questions
    for problem, keys in list(every_question(name, convention))[::5]:
        samples = problem.samples()
        assert [problem.grade(sheet).score for sheet in (problem.key(), *samples.right)] == [1, 1]
        assert all(problem.grade(sheet).score < 1 for sheet in samples.wrong)
        assert problem.solution("zh")
        options = {"cell": name} | ({} if keys.question.is_drawn else {"target": keys.question.target})
        assert problem.common_questions() <= possible(problem.options_model(**options))
        for mistake, formula in keys.usual_slips[::3]:
            mark = problem.grade({"answer": keys.box.text(formula)}).parts["answer"]
            assert mark.mistake in (mistake, None)


def test_the_first_releases_questions_keep_their_parts_and_keys():
    for line in Path(__file__).with_name("first-derivations.jsonl").read_text().splitlines():
        name, target, key = json.loads(line).values()
        problem = load(name, target)
        assert (list(problem.parts), problem.grade(key).score) == (list(key), 1)
        assert [problem.grade(dict.fromkeys(key, typed)).score for typed in "01"] == [0, 0]


@pytest.mark.parametrize(
    ("name", "target", "slope", "spellings", "others"),
    [
        ("rnn", "dh/dh_prev", "(1-h^2)", "W_hh W_h U W_{rec} W_aa Whh", "W_xh W_x W_ih W_{ax} W_hx"),
        ("rnn", "dh/dx", "(1-h^2)", "W_xh W_x W_ih W_{ax} W_hx W_in", "W_hh W_h"),
        ("lstm", "df/dh_prev", "f(1-f)", "W_hf W_fh U_f R_f W_fa", "W_xf W_if W_hi"),
        ("lstm", "dg/dx", "(1-g^2)", "W_xc W_cx W_ig W_xg W_g", "W_hc W_hg U_c"),
        ("lstm", "di/dh_prev", "i(1-i)", "W_hi W_ih U_i", "W_ii W_xi"),
        ("gru", "dz/dx", "z(1-z)", "W_xz W_iz W_ux", "W_hz U_z"),
        ("gru", "dn/dr", "(1-n^2) h_prev", "W_hh W_hn U_n W_ca", "W_xh W_hx W_in"),
    ],
)
@pytest.mark.parametrize("layout", ["concatenated", "separate"])
def test_a_weight_goes_by_its_usual_names(name, target, slope, spellings, others, layout):
    problem = load(name, target, layout=layout)
    expected = dict.fromkeys(spellings.split(), "correct") | dict.fromkeys(others.split(), "wrong")
    assert {each: problem.grade({"answer": f"{slope} {each}"}).parts["answer"].status for each in expected} == expected


@pytest.mark.parametrize("book", ["d2l", "ng", "qiu", "goodfellow"])
@pytest.mark.parametrize("layout", ["concatenated", "separate"])
def test_what_a_book_prints_can_be_typed(book, layout):
    for name in files.cell_names():
        chosen = cell(name, Convention(symbols=book, layout=layout, biases=2, peepholes=True))
        for times in ((1,), (1, 2)):
            box = QuantityNames(chosen, times, has_loss=True).box
            for typed in box.vocabulary.labels:
                assert box.read(box.labels[typed]).formula == Reference(typed), (name, typed)


@pytest.mark.parametrize(
    ("book", "target", "typed", "status"),
    [
        ("ng", "df/dU_f", r"\Gamma_f^{<t>}(1-Γ_f) a^{<t-1>}", "correct"),
        ("ng", "di/dh_prev", "σ'(z_u) W_ua", "correct"),
        ("d2l", "dg/dx", r"(1-\tilde{C}_t^2) W_{xc}", "correct"),
        ("goodfellow", "dc/dg", "g^{(t)}", "correct"),
        ("goodfellow", "df/dx", "f(1-f) U^f", "correct"),
        ("goodfellow", "df/dh_prev", "f(1-f) U_f", "wrong"),
        ("goodfellow", "dh/dc", "q(1 - tanh(s)^2)", "correct"),
    ],
)
def test_a_books_symbols_outrank_ours(book, target, typed, status):
    problem = load("lstm", target, symbols=book, layout="separate")
    assert problem.grade({"answer": typed}).parts["answer"].status == status


def test_a_name_that_could_be_either_half_of_a_matrix_is_refused():
    assert load("lstm", "df/dx").grade({"answer": "f(1-f) W_f"}).invalid


@pytest.mark.parametrize(
    ("name", "target", "typed"),
    [
        ("lstm", "dh/dc", "o_t - h_t*tanh(C_t)"),
        ("lstm", "dh/dc", "o(1 - (h_t/o)^2)"),
        ("lstm", "dh/dc", "σ(a_o) sech²(f_t c_prev + i_t g_t)"),
        ("lstm", "df/dW_f", "σ'(W_fh h_{t-1} + W_fx x_t + b_f) x_t"),
        ("lstm", "df/dh_prev", r"\sigma'(a_{f,t}) U_f"),
        ("lstm", "dc/df", r"(C_t - i_t \tilde{C}_t)/f_t"),
        ("lstm", "dg/dh_prev", "(1 − C̃ₜ²)W_{ch}"),
        ("gru", "dh/dz", "(h_t - n_t)/z_t"),
        ("gru", "dn/dr", r"(1-\tilde h_t^2) W_{hh} h_{t-1}"),
        ("rnn", "dh2/dU_h", "(1-h2^2)(h1 + W_h tanh'(a1) h0)"),
    ],
)
def test_formulas_that_are_equal_under_the_equations_are_equal(name, target, typed):
    assert load(name, target).grade({"answer": typed}).parts["answer"].status == "correct"


@pytest.mark.parametrize("typed", ["∂h_t/∂C_t", "dh_t/dC_t", r"\frac{dh}{dC}", "(o_t tanh(C_t))'", "h_t/C_t", "h_t"])
def test_restating_the_question_earns_nothing(typed):
    assert load("lstm", "dh/dc").grade({"answer": typed}).score == 0


@pytest.mark.parametrize(
    ("name", "target", "typed", "mistake"),
    [
        ("lstm", "dh/dc", "o_t", "no-activation-derivative"),
        ("lstm", "dh/dW_f", "o(1-tanh(C_t)^2) C_prev x", "no-activation-derivative"),
        ("lstm", "df/dW_f", "σ'(f_t) x_t", "activation-twice"),
        ("rnn", "dh/dx", "(1 - tanh(h_t)^2) W_x", "activation-twice"),
        ("lstm", "dh/dW_f", "o(1-tanh(C_t)^2) C_t f(1-f) x", "wrong-step-state"),
        ("rnn", "dL/db_h", "(y - h_t)(1 - h_t^2)", "error-sign"),
        ("lstm", "dc/dc_prev", "1", "lossless-cell"),
        ("gru", "dh/dn", "z", "swapped-update"),
        ("gru", "dn/dU_n", "(1 - n^2) h_prev", "no-reset-in-gradient"),
        ("rnn", "dh2/dU_h", "(1 - h2^2) h1", "one-step-only"),
        ("lstm", "dL/dc1", "(h1 - y1) o1 (1 - tanh(C1)^2)", "no-cell-carry"),
        ("gru", "dL/dh1", "h1 - y1", "no-hidden-carry"),
        ("lstm", "dh/dc", "2 o_t", None),
    ],
)
def test_known_mistakes_are_named(name, target, typed, mistake):
    mark = load(name, target).grade({"answer": typed}).parts["answer"]
    assert (mark.status, mark.mistake) == ("wrong", mistake)
    assert re.match(r"At \w+ = -?\d", mark.reveal.en)


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        (("o", "C_prev", "f(1-f)x"), "carried"),
        (("o", "C_t", "2x"), "carried"),
        (("2o", "C_prev", "2x"), "wrong"),
        (("0", "C_prev", "f(1-f)x"), "wrong"),
    ],
)
def test_the_chain_rule_carries_unless_two_steps_are_invented(steps, status):
    problem = load("lstm", "dh/dW_f")
    answers = dict(zip(problem.parts, (*steps, "*".join(f"({step})" for step in steps)), strict=True))
    assert problem.grade(answers).parts["answer"].status == status


def test_a_second_mistake_is_named_on_top_of_the_students_own_steps():
    answers = {"dh2_dU_h": "3 h1", "answer": "3 h1"}
    assert load("rnn", "dh2/dU_h").grade(answers).parts["answer"].mistake == "one-step-only"


def test_drawing_follows_the_options_and_the_convention():
    convention = problems.Convention(biases=0, update="writes-new")
    drawn = problems.generate("derive-gradient", 1, 200, {"cell": "gru", "level": "two-steps"}, convention)
    assert {problem.given.target for problem in drawn} == {"dL/dh1"} | {
        f"dh2/d{role}_{gate}" for role in "UW" for gate in "zrn"
    }
    assert drawn[0].to_json()["given"]["convention"] == convention.model_dump()


def test_an_instructor_may_choose_the_gradient():
    drawn = problems.generate("derive-gradient", 1, 5, {"target": "∂h / ∂W_f"})
    assert {(problem.given.cell, problem.given.target) for problem in drawn} == {("lstm", "dh/dW_f")}
    for options in ({"cell": "rnn", "target": "dh/dW_f"}, {"target": "dh/db_f", "convention": {"biases": 0}}):
        with pytest.raises(problems.BadProblemError, match=r"options\.target: Choose one of"):
            problems.generate("derive-gradient", 1, 1, options)


def test_a_target_that_the_cell_lacks_is_refused():
    with pytest.raises(problems.BadProblemError, match=r"given\.target: Choose one of .*dh/dh_prev"):
        load("rnn", "dh/db_h", biases=0)


@pytest.mark.parametrize("typed", ["o - h*tanh(c)", "o(1 - tanh²(C))"])
def test_a_bare_state_is_that_of_this_step(typed):
    problem = problems.load({"kind": "derive-gradient", "given": {"cell": "lstm", "target": "dh/dc"}})
    assert problem.grade({"answer": typed}).score == 1


def test_a_bare_state_over_two_steps_is_asked_about():
    problem = problems.load({"kind": "derive-gradient", "given": {"cell": "rnn", "target": "dh2/dh0"}})
    mark = problem.grade({"answer": "1 - h^2"}).parts["answer"]
    assert mark.status == "invalid"
    assert all(word in mark.feedback.en for word in ("Which", "h_0", "h_1", "h_2"))
