"""Turns the user's names into distinct ASCII identifiers."""

import re
import unicodedata
from collections.abc import Callable, Iterable


def plain_name(text: str, fallback: str, length: int) -> str:
    """`größe (cm)` as `grosse_cm`; `fallback` leads where no letter would."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
        text = "".join(c for c in letters if not unicodedata.combining(c))
    name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
    if not name[:1].isalpha():
        name = f"{fallback}_{name}"
    return name[:length].rstrip("_")


def distinct_names(
    texts: Iterable[str], spell: Callable[[str], str], taken: Iterable[str] = ()
) -> list[str]:
    """A different name for each text. One that `spell` leaves alone keeps its name."""
    texts = list(texts)
    names = list(map(spell, texts))
    used, suffixes = set(taken), dict[str, int]()
    for index in sorted(range(len(names)), key=lambda i: names[i] != texts[i]):
        wanted = names[index]
        while names[index] in used:
            suffixes[wanted] = suffixes.get(wanted, 1) + 1
            names[index] = f"{wanted.rstrip('_')}_{suffixes[wanted]}"
        used.add(names[index])
    return names
