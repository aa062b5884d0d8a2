"""The numbers that a browser works out, against the engine's, and its gradients against finite differences."""

from pathlib import Path

import numpy as np
import pytest

import problems
from problems.kinds.worksheet.gallery import gallery
from problems.lab.opening import setup_of_problem
from problems.lab.presets import setup_of_preset
from problems.lab.program import BrowserProgram
from problems.lab.wiring import HELD_AT, SIZE_OF, SWITCH, wiring_of
from problems.worksheet import entrywise, matrices
from service.learning import lab

pytestmark = pytest.mark.browser
_RUN = """([text, moves]) => {
  const { memory, run } = machineFor(JSON.parse(text));
  run();
  for (const [address, entries] of moves) memory.set(entries, address);
  run();
  return [...memory].join();
}"""


@pytest.fixture(scope="module")
def in_browser(chromium):
    """`in_browser(exhibit, moved)` gives every value by id, after sliders have moved those."""
    from orjson import dumps

    page = chromium.new_page()
    page.add_script_tag(content=(Path(lab.__file__).parent / "static/machine.js").read_text().replace("export ", ""))

    def in_browser(exhibit, moved):
        program, sheet = BrowserProgram([exhibit]), wiring_of(exhibit.notation.sheet).sheet
        at = program.addresses[exhibit]
        moves = [[at[name], np.ravel(value).tolist()] for name, value in moved.items()]
        memory = np.array(page.evaluate(_RUN, [dumps(program.to_json()).decode(), moves]).split(","), dtype=float)
        shapes = {name: sheet.shape(name) for name in sheet.steps}
        return {name: memory[at[name] :][: np.prod(shape, dtype=int)].reshape(shape) for name, shape in shapes.items()}

    yield in_browser
    page.close()


def assert_as_the_engine(in_browser, exhibit):
    """As given, and with every number that is not whole moved."""
    rng = np.random.default_rng(1)
    shifted = {
        name: each + rng.uniform(0, 0.1, np.shape(each)) * (each % 1 != 0) for name, each in exhibit.given.items()
    }
    for moved in ({}, shifted):
        found = in_browser(exhibit, moved)
        with np.errstate(all="ignore"):
            wanted = exhibit.notation.sheet.run({**exhibit.given, **moved})
        for name in exhibit.notation.sheet.steps:
            np.testing.assert_allclose(found[name], wanted[name], rtol=1e-10, atol=1e-14, err_msg=name)


def exhibit_of(kind, **options):
    return setup_of_problem(problems.generate(kind, seed=3, options=options)[0]).exhibits[0]


def worksheet(**given):
    return setup_of_problem(problems.load({"kind": "worksheet", "given": given})).exhibits[0]


def with_a_loss(cell, convention):
    choices = problems.LabChoices(cells=[cell], steps=4, hidden=2, inputs=3)
    return setup_of_preset("bptt", problems.Convention(**convention), choices).exhibits[0]


UNUSUAL = {"biases": 2, "peepholes": True, "update": "writes-new", "reset": "after"}


@pytest.mark.parametrize("convention", [{}, UNUSUAL])
@pytest.mark.parametrize("cell", problems.cell_names())
def test_every_cell_with_its_gradients(in_browser, cell, convention):
    assert_as_the_engine(in_browser, with_a_loss(cell, convention))


@pytest.mark.parametrize("name", gallery())
def test_every_worksheet_of_the_gallery(in_browser, name):
    assert_as_the_engine(in_browser, exhibit_of("worksheet", **gallery()[name]))


@pytest.mark.parametrize("kind", [kind.kind for kind in problems.all_kinds()])
def test_every_kind_that_opens(in_browser, kind):
    [problem] = problems.generate(kind, seed=3)
    exhibits = setup_of_problem(problem).exhibits
    assert problems.has_lab(problem) == bool(exhibits)
    assert exhibits or problem.topic in ("own", "concepts")
    for exhibit in exhibits:
        assert_as_the_engine(in_browser, exhibit)


def test_every_operator(in_browser):
    """A new operator must be added here, so that none is left that a browser cannot run."""
    formulas = {name: f"{name}(v)" for name in entrywise.FUNCTIONS | matrices.FUNCTIONS}
    formulas |= {name: f"sum(v {name} u) + (a {name} a)" for name in formulas if not name[0].isalpha()}
    formulas |= {name: f"{name}(u, v)" for name in ("concat", "dot", "outer")}
    formulas |= {"if": "if(v > 0, v, a)", "pick": "pick(M, 2) * pick(v, k)", "transpose": "M^T @ u"}
    others = (
        "max(u, v)",
        "min(u, a)",
        "max(M)",
        "M^3 @ u",
        "M^k @ u",
        "abs(v)^a",
        "[a, v, 1]",
        "M @ M",
        "u^T @ M",
        "sum(a)",
    )
    others += "if(a > 0 and k > 3, 1, 2)", "if(a > 0 or k > 3, 1, 2)", "argmax(-v)"
    # Logarithms and roots get what they can take.
    texts = [text.replace("(v)", "(u)") if name in ("log", "sqrt") else text for name, text in formulas.items()]
    values = {
        "v": [0.3, -1.2, 0.7],
        "u": [0.3, 0.4, 1.5],
        "a": 0.6,
        "k": 2,
        "M": [[0.1, 2, 3], [-4, 0.5, 6], [1, 0, 0.2]],
    }
    equations = [f"q_{place} = {text}" for place, text in enumerate((*texts, *others))]
    for start in range(0, len(equations), 25):
        some = equations[start : start + 25]
        assert_as_the_engine(in_browser, worksheet(values=values, equations=some, ask=[f"q_{start}"]))


def slopes(last_of, exhibit, name):
    """By central differences."""
    value = np.asarray(exhibit.given[name])
    nudges = 1e-6 * np.eye(value.size).reshape(-1, *value.shape)
    return np.array([last_of({name: value + nudge}) - last_of({name: value - nudge}) for nudge in nudges]) / 2e-6


@pytest.mark.parametrize("cell", problems.cell_names())
def test_the_decay_is_the_slope_of_the_last_state_and_a_held_gate_passes_none(in_browser, cell):
    exhibit = with_a_loss(cell, {})
    wiring = wiring_of(exhibit.notation.sheet)
    assert (wiring.probed, wiring.gates) == ("h4", list(exhibit.notation.cell.sigmoids))
    start = {f"{state}0": np.array([0.3, -0.4]) for state in wiring.states}
    exhibit.given.update(start)
    for held in ({}, *({SWITCH(gate): 1, HELD_AT(gate): 0.35} for gate in wiring.gates[:1])):
        found = in_browser(exhibit, held)
        for state in wiring.states:
            by_state = slopes(
                lambda moved, held=held: in_browser(exhibit, held | moved)["h4"].sum(), exhibit, f"{state}0"
            )
            assert found[f"{SIZE_OF(state)}0"] == pytest.approx(np.linalg.norm(by_state), rel=1e-5, abs=1e-9)
        if held:
            assert (found[f"{wiring.gates[0]}2"] == 0.35).all()
            assert not found[f"dW_{wiring.gates[0]}"].any()
            by_h = slopes(lambda moved, held=held: in_browser(exhibit, held | moved)["loss"], exhibit, "h0")
            assert found["dh0"] == pytest.approx(by_h, rel=1e-5, abs=1e-9)


def test_the_decay_of_a_recurrence_that_runs_backwards(in_browser):
    exhibit = worksheet(steps=3, values={"g[T+1]": 1, "a": 0.5}, equations=["g[t] = a * g[t+1]"], ask=["g"])
    found = in_browser(exhibit, {})
    assert [found[f"{SIZE_OF('g')}[{time}]"] for time in (1, 2, 3)] == [1, 0.5, 0.25]


def test_a_gru_does_the_same_in_either_convention(in_browser):
    usual, other = (with_a_loss("gru", {"update": update}) for update in ("keeps-old", "writes-new"))
    assert in_browser(usual, {})["h4"] == pytest.approx(in_browser(other, {})["h4"])
