"""What the weights see of an answer: the outcome of each rule, and concepts and words bound to their subjects."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, pairwise, starmap
from typing import NamedTuple

from problems.written.clauses import Clause, clauses, is_content, sentences
from problems.written.lexicon import LexiconTerm, lexicon
from problems.written.rubrics import Criterion, rubric
from problems.written.rules import NEGATIVE, Hit, Rule, Window, hits, is_opposed, is_shaky, rule, windows
from problems.written.words import is_han

_DOUBTS = ("plea", "keywords", "denial", "hearsay", "unreal")


class RuleOutcome(NamedTuple):
    """What the rules make of one point."""

    earns: list[Hit]
    denies: list[Hit]
    opposed: bool
    shaky: bool
    settled: bool
    undercut: bool
    """Made, and followed by a bare negation that may take it back."""
    misplaced: bool
    """Made, but of the wrong subject."""
    mentioned: bool
    """Not made, though the concepts for it are there."""

    def flags(self) -> list[str]:
        return [name for name, value in self._asdict().items() if value is True]


class Reading(NamedTuple):
    sentences: list[list[LexiconTerm]]
    clauses: list[Clause]
    findings: dict[str, RuleOutcome]
    features: set[str]
    """The first word of each is its family."""


@lru_cache(maxsize=8)
def read(question: str, typed: str) -> Reading:
    asked = rubric(question)
    said = sentences(lexicon().read(typed), _prompt(question))
    found = clauses(said, asked.subjects)
    views = windows(found)
    findings = {point.id: _find(point, found, views, _earning(question)) for point in asked.points}
    explained = {
        hit.window.places[0] for each in findings.values() for hit in each.earns if hit.window.reach == "clause"
    }
    rest = [clause for place, clause in enumerate(found) if place not in explained]
    features = set().union(
        *map(of_clause, found),
        *starmap(_of_rules, findings.items()),
        _of_size("all", found),
        _of_size("rest", rest),
    )
    return Reading(said, found, findings, features)


@cache
def _prompt(question: str) -> list[LexiconTerm]:
    """What a student is shown, and so can paste back."""
    asked = rubric(question)
    return lexicon().read("\n".join((*asked.prompt, *(hint for point in asked.points for hint in point.hint))))


def _rules(texts: Sequence[str], provided: str = "") -> list[Rule]:
    return [rule(f"{text} {provided}") for text in texts]


@cache
def _earning(question: str) -> list[Rule]:
    return [each for point in rubric(question).points for each in _rules(point.earns, point.provided)]


def _find(
    point: Criterion, found: Sequence[Clause], views: Sequence[Window], all_earning: Sequence[Rule]
) -> RuleOutcome:
    settling, earning = _rules(point.settles, point.provided), _rules(point.earns, point.provided)
    denies, opposed = hits(_rules(point.denies), views), is_opposed(earning, found)
    earns = hits([*earning, *settling], views)
    best = [hit for hit in earns if hit.window.reach == _nearest(earns) or hit.spans_negation()]
    nearest = {hit.window.places: hit for hit in reversed(best)}
    shaky = bool(earns) and all(is_shaky(hit, all_earning, found, views) for hit in nearest.values())
    undercut = bool(earns) and any(map(_is_bare_negation, found[earns[0].window.places.stop :]))
    doubted = opposed or shaky or undercut or _nearest(denies) == "clause" or not views[-1].facts.isdisjoint(_DOUBTS)
    reach = _nearest(hits(settling, views))
    settled = not doubted and (reach == "clause" or (point.spread and reach in ("near", "answer")))
    misplaced = not earns and bool(hits(_rules(point.earns), views))
    mentioned = not earns and bool(hits([each.loosened() for each in earning], views))
    return RuleOutcome(earns, denies, opposed, shaky, settled, undercut, misplaced, mentioned)


def _is_bare_negation(clause: Clause) -> bool:
    """As in "sadly it does not": a negation with no known concept for it to act on."""
    known = [term for term in clause.content() if term.concepts]
    return bool(known) and all(term.concepts & NEGATIVE for term in known)


def _nearest(found: Sequence[Hit]) -> str:
    return found[0].window.reach if found else "no"


def _of_rules(point: str, finding: RuleOutcome) -> Iterator[str]:
    for side, found in (("earns", finding.earns), ("denies", finding.denies)):
        for hit in found:
            yield f"rule {point} {side} {hit.number} {hit.window.reach}"
            yield f"rule {point} {side} {hit.window.reach}"
            if hit.window.reach != "bare":
                yield f"rule {point} {side} {hit.number}"
    yield f"rule {point} {_nearest(finding.earns)} against {_nearest(finding.denies)}"
    yield from (f"rule {point} {flag}" for flag in finding.flags())


def _signed(term: LexiconTerm, name: str) -> str:
    return f"-{name}" if term.negated else name


def of_clause(clause: Clause) -> Iterator[str]:
    yield f"shape {clause.form}"
    if clause.form == "list":
        return
    if len(clause.subjects) > 1 and len(clause.content()) > 2:
        yield "shape shared"
    subject = clause.subjects[0] if len(clause.subjects) == 1 else ""
    tagged = [[_signed(term, c) for c in term.concepts] for term in clause.terms if is_content(term)]
    for before, after in pairwise(filter(None, tagged)):
        yield from (f"order {one} {other}" for one in before for other in after)
    words = [_signed(term, word) for term in clause.terms for word in term.words]
    yield from (f"words {one} {other}" for one, other in pairwise(words))
    if clause.form == "bare":
        return
    concepts = sorted({concept for term in tagged for concept in term})
    yield from (f"concept {concept}" for concept in concepts)
    yield from (f"concept @{subject} {concept}" for concept in concepts)
    yield from (f"pair {one} {other}" for one, other in combinations(concepts, 2))
    yield from (f"word {word}" for word in words)
    yield from (f"word @{subject} {word}" for word in words if subject)


def _of_size(name: str, found: Sequence[Clause]) -> Iterator[str]:
    """How much is said, and how much of it in words that the lexicon lacks."""
    content = [term for clause in found if clause.form != "list" for term in clause.content()]
    unknown = sum(0.5 if is_han(term.words[0]) else 1 for term in content if not term.concepts)
    negations = sum(not term.concepts.isdisjoint(NEGATIVE) for term in content)
    yield from (f"shape {name} negations>{size}" for size in (0, 1, 2) if negations > size)
    yield from (f"shape {name} content>{size}" for size in (0, 1, 3, 6, 10, 16) if len(content) > size)
    yield from (f"shape {name} unknown>{size}" for size in (0, 1, 2, 4, 7) if unknown > size)
    yield from (f"shape {name} unknown>{share:.0%}" for share in (0.15, 0.3, 0.45) if unknown > share * len(content))
