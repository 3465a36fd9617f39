"""A text input as a count of each kind of word that its patterns can tell apart.

Patterns overlap: `winner` counts for prefix "win", and `a123` for digits 3. A kind of word
is therefore a set of patterns that some real word matches, and no others. Any counts of
the kinds make a text, and a pattern's count is the sum over its kinds, added up in unary.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from dlc.logic.formula import FALSE, TRUE, Formula
from dlc.rules.ir import Has, Input, Pattern, Test
from dlc.rules.values import as_text
from dlc.rules.words import matches, split_words


class TextDomain:
    def __init__(self, formula: Formula, tests: Iterable[Test]) -> None:
        self.formula = formula
        self.limits: dict[Pattern, int] = {}  # one past the highest count tested
        for test in tests:
            assert isinstance(test, Has)
            earlier = self.limits.get(test.pattern, 0)
            self.limits[test.pattern] = max(earlier, test.times + 1)
        self.runs = [pattern for pattern in self.limits if pattern.kind == "digits"]
        kinds: dict[tuple[Pattern, ...], str] = {}
        for word in self._candidates():
            kinds.setdefault(self._matched(word), word)
        kinds.pop((), None)
        # Each kind goes by one of its words.
        self.heights = {w: max(self.limits[p] for p in ps) for ps, w in kinds.items()}
        self.kinds: dict[Pattern, list[str]] = defaultdict(list)
        for patterns, word in kinds.items():
            for pattern in patterns:
                self.kinds[pattern].append(word)

    def begin(self) -> None:
        """Forget the ladders, each of which is made when a test first needs it."""
        self.ladders: dict[str, list[int]] = {}  # by kind
        self.counts: dict[Pattern, list[int]] = {}

    def _count(self, pattern: Pattern) -> list[int]:
        if pattern not in self.counts:
            for word in self.kinds[pattern]:
                if word not in self.ladders:
                    self.ladders[word] = self.formula.ladder(self.heights[word])
                    self.formula.prefer(-rung for rung in self.ladders[word])
            terms = [self.ladders[word] for word in self.kinds[pattern]]
            self.counts[pattern] = self._sum(terms, self.limits[pattern])
        return self.counts[pattern]

    def _candidates(self) -> Iterator[str]:
        """A word of every kind: each named one, and each prefix with each digit run."""
        yield from (p.text for p in self.limits if p.text)
        begun = {p.text[:n] for p in self.limits for n in range(len(p.text) + 1)}
        for stem in ["", *(p.text for p in self.limits if p.kind == "prefix")]:
            if split_words(stem + "x") != [stem + "x"]:
                continue  # a solitary character starts no longer word
            letters = map(
                chr, chain(range(ord("z"), ord("a"), -1), range(0xE0, 0xD800))
            )
            words = (stem + letter for letter in letters)
            word = next(w for w in words if w not in begun and split_words(w) == [w])
            yield from (word + "1" * n for n in [0, *(p.digits for p in self.runs)])

    def _matched(self, word: str) -> tuple[Pattern, ...]:
        prefixes = (Pattern("prefix", word[:n]) for n in range(1, len(word) + 1))
        named = [p for p in (Pattern("word", word), *prefixes) if p in self.limits]
        return (*named, *(run for run in self.runs if matches(run, word)))

    def _sum(self, ladders: Sequence[list[int]], limit: int) -> list[int]:
        """The ladder for the sum of some ladders, which stops at `limit`."""
        if len(ladders) == 1:
            return ladders[0][:limit]
        half = len(ladders) // 2
        left = [TRUE, *self._sum(ladders[:half], limit), FALSE]
        right = [TRUE, *self._sum(ladders[half:], limit), FALSE]
        total = [TRUE, *self.formula.ladder(limit)]
        for i in range(limit + 1):
            for j in range(limit + 1 - i):
                self.formula.require(-left[i], -right[j], total[i + j])
                if i + j < limit:
                    self.formula.require(left[i + 1], right[j + 1], -total[i + j + 1])
        return total[1:]

    def passes(self, test: Test, input: Input) -> int:
        assert isinstance(test, Has)
        enough = self._count(test.pattern)[test.times - 1]
        return -enough if test.negated else enough

    def holds(self, cell: Any, input: Input) -> int:
        words = split_words(as_text(cell))
        found = Counter(pattern for word in words for pattern in self._matched(word))
        return self.formula.all_of(
            rung if found[pattern] > below else -rung
            for pattern in self.limits
            for below, rung in enumerate(self._count(pattern))
        )

    def cell(self) -> str:
        holds, height = self.formula.holds, self.formula.height
        return " ".join(
            word
            for word, ladder in self.ladders.items()
            if holds(ladder[0])
            for _ in range(height(ladder))
        )
