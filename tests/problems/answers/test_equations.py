import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from problems import UnreadableError
from problems.answers import equations, spelling, tokens
from problems.answers.equations import Names, left_side, read_expression, read_right_side
from problems.answers.expression import FunctionCall, Index, Numeral, Power, Product, Sum, Symbol, walk

TIMED = ["h", "x", "f", "a_f", "c_tilde", "Γ_u", "d", "score", "sum", "delta"]
NAMES = Names(["W", "w", "W_f", "W_hh", "E", "a_1", "i", "L", "dh", "mean_h", "norm", "h_prev", "y_hat", "k"], TIMED)


def shown(node):
    match node:
        case Numeral(digits):
            return digits
        case Symbol(name, index):
            return f"{name}[{index.base}{index.offset:+}]" if index else name
        case Sum(terms):
            return "(" + " ".join("+-"[minus] + shown(term) for minus, term in terms).removeprefix("+") + ")"
        case Product(factors):
            return "(" + "".join(sign + shown(factor) for sign, factor in factors)[1:] + ")"
        case Power(base, exponent):
            return f"({shown(base)}^{shown(exponent)})"
        case FunctionCall(function, arguments):
            return f"{function}({', '.join(map(shown, arguments))})"


@pytest.mark.parametrize(
    ("typed", "tree"),
    [
        ("sigmoid(W_f @ x[t] + W h[t-1])", "sigmoid(((W_f@x[t+0]) +(W*h[t-1])))"),
        (r"\sigma\left(W_{hh} h_{t-1} + W_fx_t\right)", "sigmoid(((W_hh*h[t-1]) +(W_f*x[t+0])))"),
        ("σ（W·【h_{t-1}，x_t】）", "sigmoid((W*concat(h[t-1], x[t+0])))"),
        ("W[h[t-1]; x[t]]", "(W*concat(h[t-1], x[t+0]))"),
        (
            r"f_t \odot \tilde{c}_t .* Γ_{u,t} ⊗ \Gamma_u^{\langle t-1 \rangle}",
            "(f[t+0]⊙c_tilde[t+0]⊙Γ_u[t+0]⊙Γ_u[t-1])",
        ),
        ("Wx + Wh[T+1] + wh_0 + h^{(2)} + hₜ₋₁", "((W*x) +(W*h[T+1]) +(w*h[+0]) +h[+2] +h[t-1])"),
        (
            r"W^Th + W^\top + W.T + Wᵀ + h_t^T",
            "((transpose(W)*h) +transpose(W) +transpose(W) +transpose(W) +transpose(h[t+0]))",
        ),
        ("x^(T) + x^(T-1) + x^t + t/T", "((x^T) +(x^(T -1)) +(x^t) +(t/T))"),
        ("norm * norm(h) + sum[t] + sum(h) + mean_h", "((norm*norm(h)) +sum[t+0] +sum(h) +mean_h)"),
        (r"‖h‖ + \|h\|_2^2 + ||h|| + |h|", "(norm(h) +(norm(h)^2) +norm(h) +abs(h))"),
        (
            "if(0 < k <= 2 and L ≠ 1 or i >= 0, max(0,5), stop(d))",
            "if(or(and(and(<(0, k), <=(k, 2)), !=(L, 1)), >=(i, 0)), max(0, 5), stop(d))",
        ),
        ("2π e + e^k + E + 1e-8 + 1E-8", "((2*pi*e) +exp(k) +E +1e-8 +1e-8)"),
        (
            r"dh + d h + δ_t + \delta + h_prev + ŷ + a₁ + a_{f,t-1}",
            "(dh +(d*h) +delta[t+0] +delta +h_prev +y_hat +a_1 +a_f[t-1])",
        ),
        ("sum_t(h[t])^2 + prod_t(f[t])", "((sum_t(h[t+0])^2) +prod_t(f[t+0]))"),
        (r"\frac12 \sum_{t=1}^{T} w (h_t - k)^2 + Σ_t d_t", "(((1/2)*sum_t((w*((h[t+0] -k)^2)))) +sum_t(d[t+0]))"),
        ("σ'(k) Wtanh(h)", "(sigmoid'(k)*W*tanh(h))"),
    ],
)
def test_an_equation_is_read_as_it_was_written(typed, tree):
    assert shown(read_right_side(f"q[t] = {typed}", NAMES)) == tree


def test_a_name_means_nothing_by_its_spelling():
    names = Names(["E", "sigma", "pi", "p", "i", "h0", "δ", "delta"], ["e", "h"])
    assert shown(read_expression("e^E + e[t]^2 + sigma σ(pi) + h0 + h_0 + δ + delta", names)) == (
        "((e^E) +(e[t+0]^2) +(sigma*sigmoid(pi)) +h0 +h[+0] +δ +delta)"
    )


@pytest.mark.parametrize(
    ("typed", "rest", "cause"),
    [
        ("q = σ(W_g x)", "W_g x)", equations.UNDEFINED.format(word="W_g")),
        ("q = x² + W_f2", "W_f2", equations.UNDEFINED.format(word="W_f2")),
        ("q = W_fx", "W_fx", equations.UNDEFINED.format(word="W_fx")),
        ("q = H", "H", equations.UNDEFINED.format(word="H")),
        ("q = ht", "ht", equations.UNDEFINED.format(word="ht")),
        ("q = Wf", "Wf", spelling.TWO_READINGS.format(word="Wf", one="W*f", other="W_f")),
        ("q = h_t-1", "-1", spelling.INDEX_OR_MINUS.format(stem="h", step="-1")),
        ("q = h[k]", "[k]", equations.BAD_INDEX),
        ("q = （h", "（h", tokens.NOT_CLOSED),
        (r"q = \sum_{k=1}^3 h", r"sum_{k=1}^3 h", equations.UNDEFINED.format(word="sum_{k=1}")),
        ("h", "", equations.NO_EQUALS),
    ],
)
def test_a_fault_has_its_cause_and_place(typed, rest, cause):
    with pytest.raises(UnreadableError) as caught:
        read_right_side(typed, NAMES)
    assert (typed[caught.value.place :], caught.value.cause) == (rest, cause)


def test_places_count_in_the_text_as_typed():
    typed = r"hₜ ＝ \mathbf{W} \cdot \left(x_t + L\right)"
    symbols = [node for node in walk(read_right_side(typed, NAMES)) if isinstance(node, Symbol)]
    assert [typed[node.place] for node in symbols] == [node.name for node in symbols] == ["L", "x", "W"]


@pytest.mark.parametrize(
    ("typed", "name", "index"),
    [
        *((f"{left} = 1", "h", Index("t", 0)) for left in ("h[t]", "h_t", "h_{t}", "h^{(t)}", "hₜ", r"\mathbf{h}_t &")),
        *((name, name, None) for name in ("L", "W_f", "Γ_u", "a_1", "c_tilde", "h0", "h_0", "ŷ", "mean_h", "sum")),
        ("g[T+1]", "g", Index("T", 1)),
        ("h[0]", "h", Index("", 0)),
        ("a_{f,t-1} = 1", "a_f", Index("t", -1)),
        (r"\tilde{c}_t = 1", "c_tilde", Index("t", 0)),
        (r"\alpha_{hh} = 1", "alpha_hh", None),
    ],
)
def test_a_left_side_is_a_name_and_a_step(typed, name, index):
    assert left_side(typed) == Symbol(name, index)


@pytest.mark.parametrize("typed", ["", "= 1", "2h = 1", "h + x = 1", "h[k] = 1", "h_ = 1", "h_{<b>} = 1", "h" * 31])
def test_what_is_no_name_is_refused(typed):
    with pytest.raises(UnreadableError):
        left_side(typed)


def test_names_are_typeset():
    latex = {
        "c_tilde": r"\tilde{c}",
        "alpha": r"\alpha",
        "score": r"\operatorname{score}",
        "W_hh": "W_{hh}",
        "h0": "h_{0}",
    }
    names = Names([*latex, "Γ_u"])
    assert {name: names.latex(name) for name in latex} == latex
    assert names.label("Γ_u") == (r"\Gamma", "u")


PIECES = r"h x W W_f t T e 1 0.5 tanh σ sum max if or \frac \sum \tilde + - * / ^ ² ₜ _ ' ( ) [ ] { } | ‖ , < = ~"


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused_with_a_place(typed):
    for read in (lambda: read_expression(typed, NAMES), lambda: left_side(typed)):
        try:
            places = [getattr(node, "place", 0) for node in walk(read())]
        except UnreadableError as error:
            places = [error.place]
        assert all(0 <= place <= len(typed) for place in places)
