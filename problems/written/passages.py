"""Text as a row of words in which an instructor's phrasings can be looked for."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from problems.written.clauses import Clause, clauses, is_punctuation, sentences, wording
from problems.written.lexicon import NEGATIONS, LexiconTerm, lexicon

_MOST_MATCHES = 4
"""Of one phrasing, which keeps a repetitive answer cheap."""
_EXCUSES = frozenset({"no-answer", "glue"})


class PassageWord(NamedTuple):
    word: str
    term: LexiconTerm
    clause: Clause


class PhrasingMatch(NamedTuple):
    span: tuple[int, int]
    length: int
    clause: Clause
    opposite: bool
    """It is negated where the phrasing is not, or the reverse."""


class Passage:
    def __init__(self, terms: Sequence[LexiconTerm], prompt: Sequence[LexiconTerm] = ()) -> None:
        said = sentences(terms, prompt)
        self.wording = wording([term for sentence in said for term in sentence])
        self.clauses = clauses(said, dict.fromkeys(lexicon().names, ""))
        self.tokens = list(self._tokens(said))
        self._plain = [at for at, token in enumerate(self.tokens) if token.term.concepts.isdisjoint(NEGATIONS)]
        self._text = "".join(f" {self.tokens[at].word}" for at in self._plain) + " "

    def _tokens(self, said: Sequence[Sequence[LexiconTerm]]) -> Iterator[PassageWord]:
        placed = {term.start: (term.negated, clause) for clause in self.clauses for term in clause.terms}
        clause = self.clauses[0] if self.clauses else Clause([], 0)
        for term in (term for sentence in said for term in sentence if not is_punctuation(term)):
            negated, clause = placed.get(term.start, (False, clause))
            marked = term._replace(negated=negated)
            yield from (
                PassageWord(word, marked, clause) for word in term.words if not lexicon().expresses(word, "filler")
            )

    def subjects(self) -> set[str]:
        return {name for clause in self.clauses for name in clause.names}

    def says_nothing(self) -> bool:
        """Whether it is only the prompt, or only "I don't know"."""
        concepts = [token.term.concepts for token in self.tokens]
        excused = any("no-answer" in each for each in concepts) and all(each & _EXCUSES for each in concepts)
        return excused or not self.wording

    def _places(self, text: str) -> Iterator[int]:
        start = -1
        while (start := self._text.find(text, start + 1)) >= 0:
            yield self._text.count(" ", 0, start)

    def find(self, phrasing: "Passage") -> Iterator[PhrasingMatch]:
        """The first runs of tokens that have the phrasing's words in order, with nothing between them but negations."""
        wanted = [phrasing.tokens[at] for at in phrasing._plain]
        for place in islice(self._places(phrasing._text), _MOST_MATCHES) if wanted else ():
            found = [self.tokens[at] for at in self._plain[place : place + len(wanted)]]
            if _clause_count(found) <= _clause_count(wanted):
                opposite = [token.term.negated for token in found] != [token.term.negated for token in wanted]
                first = self.tokens[max(self._plain[place] - phrasing._plain[0], 0)]
                yield PhrasingMatch((first.term.start, found[-1].term.end), len(found), found[0].clause, opposite)


def _clause_count(tokens: Sequence[PassageWord]) -> int:
    return len({id(token.clause) for token in tokens})
