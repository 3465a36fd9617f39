"""Rules planted in made-up texts must be found again, in any script."""

import numpy as np
import pytest

import dlc
from dlc.rules.ir import Has, Pattern
from tests.texts import made_up_texts, made_up_words

LATIN = "abcdefghijklmnop"
SCRIPTS = {  # letters, the length of a word, what stands between words
    "latin": (LATIN, 6, ", "),
    "accents": ("àéîõüçñåžł", 5, "” “"),
    "greek": ("αβγδεζηθλσω", 6, " "),
    "cyrillic": ("абвгдежзиклм", 6, " — "),
    "arabic": ("ابتثجحخدذرزس", 5, "، "),
    "devanagari": ("कखगघचछजझटठ", 4, "। "),
    "korean": ("가나다라마바사아자차카타파하", 3, " "),
    "chinese": ([chr(0x4E00 + n) for n in range(3000)], 2, ""),
    "emoji": ([chr(0x1F400 + n) for n in range(250)], 1, ""),
}
TRAINING = 1000


def corpus(script="latin", keywords=4):
    letters, length, joiner = SCRIPTS[script]
    random = np.random.default_rng(0)
    words = made_up_words(letters, 200, length, random)
    texts, present = made_up_texts(
        words[:keywords], words[keywords:], 1500, random, joiner
    )
    return np.array(texts, object), present, words, random


def learned(columns, labels, **options):
    """A model of the first rows, and its accuracy on the others."""
    seen = {name: values[:TRAINING] for name, values in columns.items()}
    types = {name: "text" for name in columns if name.endswith("text")}
    model = dlc.train({**seen, "y": labels[:TRAINING]}, types=types, **options)
    answers = model.predict({name: v[TRAINING:] for name, v in columns.items()})
    return model, np.mean(answers == labels[TRAINING:])


def patterns(model):
    return {test.pattern for test in model.file.tests() if isinstance(test, Has)}


@pytest.mark.parametrize("learner", ["search", "esc"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_planted_words(script, learner):
    texts, (a, b, c, d), *_ = corpus(script)
    model, accuracy = learned({"text": texts}, a & ~b | c & d, learner=learner)
    assert accuracy >= 0.99
    assert model.file.conditions <= 8


def test_wrong_labels_bring_in_no_other_word():
    texts, (a, b, c, d), words, random = corpus()
    labels = (a & ~b | c & d) ^ (random.random(len(texts)) < 0.05)
    model, _ = learned({"text": texts}, labels)
    assert {pattern.text for pattern in patterns(model)} == set(words[:4])


def test_random_labels_give_no_rule():
    texts, *_, random = corpus()
    model, _ = learned({"text": texts}, random.random(len(texts)) < 0.3)
    assert model.file.conditions == 0


@pytest.mark.parametrize("stem, letters", [("refund", LATIN), ("환불", "을이은도만")])
def test_a_stem_with_many_endings_becomes_one_prefix(stem, letters):
    texts, (a, *_), words, random = corpus()
    endings = random.choice(made_up_words(letters, 100, 3, random), len(texts))
    texts = [
        text.lower().replace(words[0], stem + end) for text, end in zip(texts, endings)
    ]
    model, accuracy = learned({"text": texts}, a)
    assert accuracy == 1 and patterns(model) == {Pattern("prefix", stem)}


def test_long_numbers_and_repeats():
    texts, *_, random = corpus()
    digits, repeats = random.integers(1, 8, len(texts)), random.integers(3, size=1500)
    texts = [
        f"{text} {random.integers(10 ** (n - 1), 10**n)}{'!' * times}"
        for text, n, times in zip(texts, digits, repeats)
    ]
    model, accuracy = learned({"text": texts}, (digits >= 6) | (repeats == 2))
    assert accuracy == 1 and model.file.conditions == 2


@pytest.mark.parametrize("learner", ["search", "esc"])
def test_two_texts_mix_with_numbers_and_categories(learner):
    texts, (a, b, *_), _, random = corpus()
    amount = random.integers(10, size=len(texts))
    plan = random.choice(["free", "paid", "trial"], len(texts))
    columns = {"text": texts, "other text": texts[::-1], "amount": amount, "plan": plan}
    labels = a & (amount > 4) | b[::-1] & (plan == "paid")
    model, accuracy = learned(columns, labels, learner=learner)
    assert accuracy == 1 and len(model.file.used_inputs) == 4


@pytest.mark.parametrize("learner", ["search", "esc", "sc"])
def test_each_of_many_classes_gets_its_word(learner):
    texts, _, words, random = corpus(keywords=0)
    labels = random.integers(20, size=len(texts))
    texts = [f"{text} queue{label}x" for text, label in zip(texts, labels)]
    assert learned({"text": texts}, labels, learner=learner)[1] == 1


@pytest.mark.parametrize("learner", ["search", "esc"])
def test_a_rare_name_reaches_no_rule_unless_asked_for(learner):
    texts, (a, *_), *_ = corpus()
    rows = np.flatnonzero(~a)[:9]
    texts[rows] += " surname"
    labels = a.copy()
    labels[rows] = True
    name = Pattern("word", "surname")
    assert name not in patterns(learned({"text": texts}, labels, learner=learner)[0])
    asked, _ = learned({"text": texts}, labels, learner=learner, min_support=5)
    assert name in patterns(asked)


@pytest.mark.parametrize("learner", ["search", "esc", "sc"])
@pytest.mark.parametrize("texts", [["", " "], ["...", "—"], ["x" * 200, "x" * 201]])
def test_texts_with_no_usable_word(learner, texts):
    data = {"text": texts * 20, "y": ["a", "b"] * 20}
    model = dlc.train(data, types={"text": "text"}, learner=learner)
    assert model.file.conditions == 0


def test_the_example_routes_new_tickets(penguins_csv):
    model = dlc.train(penguins_csv.with_name("tickets.csv"))
    tickets = {
        "plan": ["free", "free", "business", "free"],
        "message": ["REFUND, please", "It crashes", "It crashes", "Lost 123456"],
    }
    teams = ["billing", "technical", "on-call", "shipping"]
    assert list(model.predict(tickets)) == teams
