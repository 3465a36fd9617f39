"""Words and case in SQL, from the frozen tables and never from the engine's own.

With regular expressions, a text is rewritten once so that every word has a space on
each side, and a test looks for ' word ' or ' prefix'. SQLite has none, so there a
test is a GLOB on the folded text, with a class of all that is not a letter as the edge.
A character that is a word by itself needs no edges, and is counted where it stands.
"""

from collections.abc import Sequence
from functools import cache

from dlc.backends.sql.dialect import Dialect
from dlc.errors import DlcError
from dlc.rules.ir import Has, Pattern
from dlc.rules.printer import format_test
from dlc.rules.unicode_tables import SEPARATORS, SOLITARY
from dlc.rules.words import folds_into, split_words

MAX_NESTED_CALLS = 8  # SQLite's parser overflows at about 30, less what surrounds them
MAX_GLOB_BYTES = 50_000  # SQLite's own limit

# SQLite's string functions stop at NUL and cannot replace it, but JSON can spell it.
_WITHOUT_NUL = (
    "CASE WHEN instr({s}, char(0)) THEN json_extract(replace(json_quote("
    "replace({s}, '\\', ' ')), '\\u0000', ' '), '$') ELSE {s} END"
)
_REPLACE_EACH = (
    "(WITH RECURSIVE dlc_fold(dlc_i, dlc_s) AS (SELECT 1, {s} UNION ALL "
    "SELECT dlc_i + 1, replace(dlc_s, substr({old}, dlc_i, 1), substr({new}, dlc_i, 1)) "
    "FROM dlc_fold WHERE dlc_i <= {count}) "
    "SELECT dlc_s FROM dlc_fold WHERE dlc_i > {count})"
)
# Cuts the text at each occurrence, and counts the cuts with an edge on both sides. A
# GLOB cannot, since one character may be the edge of two words. No capital is left in
# the text, so W can mark the cuts.
_COUNT_BETWEEN_EDGES = (
    "(SELECT count(*) FROM (SELECT value, lag(value) OVER (ORDER BY key) AS earlier "
    "FROM json_each('[' || replace(json_quote(replace({s}, {word}, 'W')), "
    "'W', '\",\"') || ']')) "
    "WHERE substr(earlier, -1) GLOB {edge} AND substr(value, 1, 1) GLOB {edge})"
)


@cache
def _non_letters() -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(SEPARATORS + SOLITARY):
        if merged and merged[-1][1] + 1 == first:
            first = merged.pop()[0]
        merged.append((first, last))
    return merged


def glob_edge(text: str) -> str:
    """SQLite's GLOB class of the non-letters; for ASCII text, a short and fast one."""
    codes = (f"{max(first, 1)}, 45, {last}" for first, last in _non_letters())
    return (
        f"CASE WHEN length({text}) = length(CAST({text} AS BLOB)) THEN '[^a-z0-9]' "
        f"ELSE '[' || char({', '.join(codes)}) || ']' END"
    )


def is_solitary(pattern: Pattern) -> bool:
    return len(pattern.text) == 1 and len(split_words(pattern.text * 2)) == 2


def folded(dialect: Dialect, s: str, letters: str) -> str:
    """`s` with every capital lowered that folds into one of `letters`."""
    pairs = folds_into(letters)
    if dialect.ascii_lower:
        s = dialect.ascii_lower.format(s=s)
        pairs = {old: new for old, new in pairs.items() if not old.isascii()}
    if not pairs:
        return s
    old, new = dialect.string("".join(pairs)), dialect.string("".join(pairs.values()))
    if dialect.translate:
        return dialect.translate.format(s=s, old=old, new=new)
    if not dialect.regex and len(pairs) > MAX_NESTED_CALLS:
        return _REPLACE_EACH.format(s=s, old=old, new=new, count=len(pairs))
    for capital, small in pairs.items():
        s = f"replace({s}, {dialect.string(capital)}, {dialect.string(small)})"
    return s


def characters(dialect: Dialect, text: str, tests: Sequence[Has]) -> str:
    """A text column, folded as far as `tests` need. A missing text is empty."""
    letters = "".join(test.pattern.text for test in tests)
    s = dialect.collated.format(s=f"coalesce({text}, '')")
    return folded(dialect, s if dialect.regex else _WITHOUT_NUL.format(s=s), letters)


def words(dialect: Dialect, text: str, tests: Sequence[Has]) -> str:
    """A text column in the form that `word_test` searches."""
    s = characters(dialect, text, tests)
    if not dialect.regex:
        return f"' ' || {s} || ' '"
    # Each match costs far more than a character, so spaces are left as they are.
    (first, last), *others = _non_letters()
    spans = [(first, ord(" ") - 1), (ord(" ") + 1, last), *others]
    ranges = ("-".join(map(dialect.code_point, dict.fromkeys(ends))) for ends in spans)
    pattern = dialect.regex(f"[{''.join(ranges)}]+")
    spaced = dialect.replace_all.format(s=s, pattern=pattern, by="' '")
    if any(test.times > 1 and test.pattern.kind == "word" for test in tests):
        spaced = f"replace({spaced}, ' ', '  ')"  # so that neighbours share no space
    return f"concat(' ', {spaced}, ' ')"


def occurs(dialect: Dialect, s: str, part: str, times: int) -> str:
    literal = dialect.string(part)
    if times == 1:
        return dialect.contains.format(s=s, part=literal)
    whole, rest, one = (
        dialect.length.format(s=text)
        for text in (s, f"replace({s}, {literal}, '')", literal)
    )
    return f"{whole} - {rest} >= {times} * {one}"


def word_test(dialect: Dialect, s: str, test: Has, edge: str) -> str:
    """Whether enough of the words in `s` match. Only GLOB needs an `edge`."""
    pattern = test.pattern
    if not dialect.regex:
        return _glob_test(dialect, s, test, edge)
    if pattern.kind != "digits":
        part = f" {pattern.text} " if pattern.kind == "word" else f" {pattern.text}"
        return occurs(dialect, s, part, test.times)
    run = f"[0-9]{{{pattern.digits}}}"
    if test.times == 1:
        return dialect.matches.format(s=s, pattern=dialect.regex(run))
    to_end_of_word = dialect.regex(f"{run}[^ ]*")
    marked, unmarked = (
        dialect.length.format(
            s=dialect.replace_all.format(s=s, pattern=to_end_of_word, by=by)
        )
        for by in ("'#'", "''")
    )
    return f"{marked} - {unmarked} >= {test.times}"


def _glob_test(dialect: Dialect, s: str, test: Has, edge: str) -> str:
    """GLOB is slow, so the letters are first looked for without their edges."""
    pattern, times = test.pattern, test.times
    if pattern.kind == "digits":
        pieces = [f"*{'[0-9]' * pattern.digits}*"] * times
        return _glob(dialect, s, test, pieces, edge)
    if pattern.kind == "prefix":
        exact = _glob(dialect, s, test, ["*", *[f"{pattern.text}*"] * times], edge)
    elif times == 1:
        exact = _glob(dialect, s, test, ["*", pattern.text, "*"], edge)
    else:
        word = dialect.string(pattern.text)
        exact = f"{_COUNT_BETWEEN_EDGES.format(s=s, word=word, edge=edge)} >= {times}"
    return f"({occurs(dialect, s, pattern.text, times)} AND {exact})"


def _glob(dialect: Dialect, s: str, test: Has, pieces: list[str], edge: str) -> str:
    """`pieces` with an edge between each two. No letter is special in a GLOB."""
    edge_bytes = 2 + 9 * len(_non_letters())
    if sum(len(piece.encode()) + edge_bytes for piece in pieces) > MAX_GLOB_BYTES:
        raise DlcError(
            f"{format_test(test)}: this needs a longer pattern than {dialect.title} "
            "allows; ask for fewer words or shorter ones"
        )
    return f"{s} GLOB " + f" || {edge} || ".join(map(dialect.string, pieces))
