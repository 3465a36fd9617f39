"""Made-up texts for the tests of learning from text."""

import numpy as np

from dlc.rules.ir import Input
from dlc.tables.table import Column


def text_column(texts, name="text"):
    return Column(Input(name, "text"), np.array(texts, object))


def made_up_words(letters, count, length, random):
    """Distinct words over an alphabet."""
    words = set()
    while len(words) < count:
        words.add("".join(random.choice(list(letters), length)))
    return random.permutation(sorted(words)).tolist()


def made_up_texts(keywords, fillers, rows, random, joiner=" ", chance=0.25):
    """Texts of random fillers, and for each keyword whether it was put into each one."""
    present = random.random((len(keywords), rows)) < chance
    texts = []
    for row in range(rows):
        words = [fillers[i] for i in random.integers(len(fillers), size=10)]
        words += [word for word, put in zip(keywords, present[:, row]) if put]
        text = joiner.join(random.permutation(words))
        texts.append(text.upper() if row % 3 == 0 else text)
    return texts, present
