"""Verdicts on the points of a built-in question."""

from collections.abc import Sequence
from dataclasses import replace

from problems.marks import Verdict
from problems.written.clauses import Clause
from problems.written.features import RuleOutcome, of_clause, read
from problems.written.rules import Hit
from problems.written.scattershot import is_scattershot
from problems.written.weights import load_weights

# In log odds.
_SUGGESTED, _SURELY_EARNED, _SURELY_MISSED = 0.0, 2.6, -2.6
_SURELY_SETTLED = 1.5
"""Enough for a point that is made in the textbook's wording."""
_SURELY_ABSENT = -1.5
"""Enough for a point whose concepts are nowhere in the answer."""
_FEW_CLAUSES, _DOUBT_A_CLAUSE, _MOST_DISCOUNT = 3, 0.1, 1.4
"""Weights add up over an answer, so those of a long one overstate the case either way."""


def judge(question: str, typed: str) -> dict[str, Verdict]:
    reading = read(question, typed)
    clauses, findings = reading.clauses, reading.findings
    if not clauses:
        return dict.fromkeys(findings, Verdict(earned=False, sure=True))
    weights = load_weights()
    scorer, log_odds = weights.scorers[question], weights.log_odds(question, reading)
    textbook = all(finding.settled for finding in findings.values())
    discount = min(1 + _DOUBT_A_CLAUSE * max(len(clauses) - _FEW_CLAUSES, 0), _MOST_DISCOUNT)
    verdicts: dict[str, Verdict] = {}
    for column, (point, finding) in enumerate(findings.items()):
        earned, sure = decide(finding, log_odds[column] / discount, textbook=textbook, long=discount > 1)
        spans: tuple[tuple[int, int], ...] = ()
        if earned and finding.earns:
            spans = _evidence(finding.earns[0], clauses)
        elif earned:
            spans = (max((scorer.score(set(of_clause(clause)))[column], clause.span) for clause in clauses)[1],)
        verdicts[point] = Verdict(earned, sure, spans)
    if any(verdict.earned and verdict.sure for verdict in verdicts.values()) and is_scattershot(question, reading):
        return {
            point: replace(verdict, sure=verdict.sure and not verdict.earned) for point, verdict in verdicts.items()
        }
    return verdicts


def decide(finding: RuleOutcome, log_odds: float, *, textbook: bool, long: bool = False) -> tuple[bool, bool]:
    """Whether a point is earned, and whether surely. No point is credited unless a rule finds it made."""
    if log_odds <= _SUGGESTED:
        # Among many clauses, a negation or a subject is often tied to the wrong claim.
        may_be_misread = finding.settled or (long and (finding.opposed or finding.misplaced))
        absent = not (finding.earns or finding.mentioned or finding.misplaced)
        return False, log_odds <= (_SURELY_ABSENT if absent else _SURELY_MISSED) and not may_be_misread
    needed = _SURELY_SETTLED if finding.settled else _SURELY_EARNED
    return True, textbook or (bool(finding.earns) and log_odds >= needed)


def _evidence(hit: Hit, clauses: Sequence[Clause]) -> tuple[tuple[int, int], ...]:
    """The clause that meets a rule, or the terms that do where they are spread over several."""
    if hit.window.reach == "clause":
        return (clauses[hit.window.places[0]].span,)
    wanted = hit.rule.concepts()
    terms = (term for place in hit.window.places for term in clauses[place].terms)
    return tuple(sorted({(term.start, term.end) for term in terms if not wanted.isdisjoint(term.concepts)}))
