"""Weka's printed models, checked against the predictions of Weka itself."""

import pickle

import numpy as np
import pandas as pd
import pytest

import dlc
from benchmarks import weka_cli

JRIP = """JRIP rules:
===========

(size >= 2.5) and (kind = a) => y=big (10.0/2.0)
 => y=small (20.0/1.0)

Number of Rules : 2
"""


def awkward_rows(count, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "size (cm)": random.normal(0, 2, count).round(1),
            "status": random.choice(["<0", "0<=X<200", ">= 200", "a: b (c)"], count),
            "größe": random.choice(["x and y", "X and Y", "it's"], count),
        }
    )
    score = (
        rows["size (cm)"] + 3 * (rows.status == ">= 200") + random.normal(size=count)
    )
    score -= 3 * (rows["größe"] == "x and y") + 2 * (rows.status == "a: b (c)")
    labels = np.array(["<=50K", "=> mid", "top (1)"])[np.digitize(score, [-2, 1])]
    return rows.mask(random.random(rows.shape) < 0.05).assign(**{"the class": labels})


@pytest.mark.parametrize("command", [["JRip"], ["PART"], ["PART", "-B"]], ids=" ".join)
def test_answers_are_wekas(command, tmp_path):
    if not weka_cli.is_installed():
        pytest.skip("Weka is not installed")
    learner, *options = command
    train, rows = awkward_rows(500, 0), awkward_rows(1500, 1)
    arff = weka_cli.write_arff(tmp_path / "train.arff", train, train)
    test = weka_cli.write_arff(tmp_path / "test.arff", rows, train)
    printed = tmp_path / "model.txt"
    printed.write_text(weka_cli.run(learner, arff, *options, "-no-cv"), "utf-8")
    model = dlc.import_rules(printed)
    truth = np.array(model.labels)[weka_cli.predictions(learner, arff, test, *options)]
    exact = rows.notna().all(axis=1).to_numpy() | (learner == "JRip")
    assert len(model.file.targets[0].rules) > 4
    assert model.predict(rows)[exact].tolist() == truth[exact].tolist()
    careful = dlc.import_rules(printed, gaps="abstain").predict(rows)
    assert all(
        a == b or (a is None and not e) for a, b, e in zip(careful, truth, exact)
    )


def test_the_command_keeps_wekas_counts_or_takes_them_from_data(cli, tmp_path):
    rules = cli("import", "-", stdin=JRIP.replace("\n", "\r\n")).stdout
    assert 'if size >= 2.5 and kind = "a" then "big" [8, 2]' in rules
    (tmp_path / "rows.csv").write_text("size,kind,y\n3,a,big\n?,a,small\n3,A,small\n")
    rules = cli("import", "-", "--data", "rows.csv", stdin=JRIP).stdout
    assert 'then "big" [1, 0]\nelse "small" [0, 2]' in rules


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no model found"),
        (JRIP + JRIP, ":8: a second model"),
        (JRIP[: JRIP.index(" => y=small")], "default rule is absent"),
        (JRIP.replace("Rules : 2", "Rules : 3"), ":7: Weka counted 3"),
        (JRIP.replace("2.5", "2,5"), ":4: '2,5' is not a number"),
        (JRIP.replace("kind = a", "kind"), ":4: 'kind' is not a test"),
        (JRIP.replace("kind = a", "size = a"), "as a number and as a category"),
        (JRIP.replace(" (10.0/2.0)", ""), ":4: not a JRip rule"),
        (pickle.dumps(print), "never loads a pickle"),
    ],
)
def test_damaged_text_is_refused(text, cause, tmp_path):
    path = tmp_path / "model.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(dlc.DlcError, match=cause):
        dlc.import_rules(path)
