"""On random awkward tables and options, training ends, keeps its limits and recounts."""

import numpy as np
import pytest

import dlc
from dlc.api.model import from_text


def odd_table(random):
    rows = int(random.choice([2, 5, 63, 64, 65, 300]))

    def gappy(values, gap):
        return np.where(random.random(rows) < random.choice([0, 0.3]), gap, values)

    extremes = [-np.inf, -1e308, 0.0, 5e-324, 0.1, np.nextafter(0.1, 1), np.inf]
    data = {
        "n": gappy(random.normal(size=rows), np.nan),
        "e": gappy(random.choice(extremes, rows), np.nan),
        "c": gappy(random.choice(list("abcdefg"), rows), ""),
        "b": random.random(rows) < 0.5,
        "t": np.array(
            [" ".join(random.choice(list("uvwxyz"), 3)) for _ in range(rows)]
        ),
    }
    signal = (data["n"] > 0) + (data["c"] == "a") + (data["e"] > 0.1) * data["b"] * 1
    noise = random.integers(0, 4, rows) * (random.random(rows) < random.random())
    return {**data, "y": (signal + noise) % random.integers(1, 5)}


@pytest.mark.parametrize("seed", range(60))
def test_an_odd_table(seed):
    random = np.random.default_rng(seed)
    data = odd_table(random)
    limits = {
        name: int(random.integers(1, 5))
        for name in ("max_rules", "max_conditions", "max_rule_length", "max_inputs")
        if random.random() < 0.3
    }
    model = dlc.train(
        data,
        types={"n": "number", "e": "number", "c": "category", "t": "text"},
        ignore="t" if seed % 2 else None,
        negation=seed % 3 > 0,
        **limits,
    )
    rules = model.file.targets[0].rules
    sizes = {
        "max_rules": len(rules) - 1,
        "max_conditions": model.file.conditions,
        "max_rule_length": max(len(rule.clauses) for rule in rules),
        "max_inputs": len(model.file.used_inputs),
    }
    assert all(sizes[name] <= limit for name, limit in limits.items())
    assert all(sum(rule.counts) > 0 for rule in rules[:-1])
    assert from_text(str(model)) == model == model.refit(data)
