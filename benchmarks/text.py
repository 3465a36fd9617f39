"""Learning from text: quality on Reuters-21578 and SMS spam, and the cost of training.

    python -m benchmarks.text DATA_FOLDER [reuters] [sms] [training]

The folder, or its text/, holds reuters-train.csv and reuters-test.csv (title, text, and
topics joined by "|") and sms-spam.csv (text, class).
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import dlc
from benchmarks.data import FOLDS, folds

# Each runs in a new process, from the file to a model in memory, on every core.
TRAINERS = {
    "dlc": "import dlc; dlc.train(path, multi_label='|')",
    "CountVectorizer and a CART per topic": """
import pandas
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.tree import DecisionTreeClassifier
frame = pandas.read_csv(path, keep_default_na=False)
words = CountVectorizer().fit_transform(frame.text).astype('float32').tocsc()
topics = frame.topics.str.get_dummies('|').drop(columns='', errors='ignore')
Parallel(threads, prefer='threads')(
    delayed(DecisionTreeClassifier(random_state=0).fit)(words, topics[t]) for t in topics
)""",
}


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False)


def print_row(*cells: Any) -> None:
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def print_head(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def break_even(scores: np.ndarray, truth: np.ndarray) -> float:
    """The precision of as many top scores as there are true pairs; ties share."""
    cut = np.sort(scores, axis=None)[-truth.sum()]
    above, tied = truth[scores > cut], truth[scores == cut]
    return (above.sum() + tied.mean() * (truth.sum() - len(above))) / truth.sum()


def reuters(folder: Path) -> None:
    train, test = (read(folder / f"reuters-{part}.csv") for part in ("train", "test"))
    known = train.topics.str.get_dummies("|").drop(columns="", errors="ignore") > 0
    truth = test.topics.str.get_dummies("|")[known.columns].to_numpy(bool)

    def report(name: str, scores: np.ndarray, said: np.ndarray, size: Any) -> None:
        f1 = (f1_score(truth, said, average=mean) for mean in ("micro", "macro"))
        print_row(name, *(100.0 * x for x in (break_even(scores, truth), *f1)), size)

    print_head("Reuters", "break-even", "micro F1", "macro F1", "conditions")
    for learner, inputs in [
        ("search", ["title", "text"]),
        ("search", ["text"]),
        ("esc", ["text"]),
        ("sc", ["text"]),
    ]:
        model = dlc.train(train[[*inputs, "topics"]], multi_label="|", learner=learner)
        order = [target.name for target in model.file.targets]
        scores = model.predict_proba(test)[:, [order.index(topic) for topic in known]]
        name = f"`{learner}`, {' and '.join(inputs)}"
        report(name, scores, scores > 0.5, model.file.conditions)

    words = TfidfVectorizer(sublinear_tf=True)
    seen, unseen = words.fit_transform(train.text), words.transform(test.text)
    fitted = (LinearSVC(random_state=0).fit(seen, known[topic]) for topic in known)
    scores = np.transpose([svc.decision_function(unseen) for svc in fitted])
    report("LinearSVC on tf-idf, text", scores, scores > 0, "not rules")


def sms(folder: Path) -> None:
    frame = read(folder / "sms-spam.csv")
    spam, fold_of = frame["class"] == "spam", folds(frame["class"])
    peers = {
        "CART on word counts": (CountVectorizer(), DecisionTreeClassifier),
        "LinearSVC on word counts": (CountVectorizer(), LinearSVC),
    }
    print_head("SMS spam", "F1 of spam", "conditions: mean", "most")
    for name in ("search", "esc", "sc", *peers):
        scores, sizes = [], []
        for fold in range(FOLDS):
            train, test = frame[fold_of != fold], frame[fold_of == fold]
            if name in peers:
                words, classifier = peers[name]
                peer = make_pipeline(words, classifier(random_state=0))
                said = peer.fit(train.text, train["class"]).predict(test.text)
            else:
                model = dlc.train(train, learner=name)
                said = model.predict(test)
                sizes.append(model.file.conditions)
            scores.append(100 * f1_score(spam[fold_of == fold], said == "spam"))
        size = (np.mean(sizes), max(sizes)) if sizes else ("", "")
        print_row(name if name in peers else f"`{name}`", np.mean(scores), *size)


def training(folder: Path) -> None:
    path = str(folder / "reuters-train.csv")
    dlc.train(read(Path(path))[:500], multi_label="|")  # compiles the kernels, once
    print_head("90 topics, file to model", "seconds", "peak MB", "times dlc's")
    times = []
    for name, code in TRAINERS.items():
        start = time.perf_counter()
        setup = f"path, threads = {path!r}, {os.cpu_count()}\n"
        peak = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        output = subprocess.check_output([sys.executable, "-c", setup + code + peak])
        times.append(time.perf_counter() - start)
        print_row(name, times[-1], int(output) // 1024, times[-1] / times[0])


def main() -> None:
    parts = {part.__name__: part for part in (reuters, sms, training)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        raise SystemExit(__doc__)
    folder = Path(sys.argv[1])
    folder = folder / "text" if (folder / "text").is_dir() else folder
    for name in sys.argv[2:] or parts:
        parts[name](folder)


if __name__ == "__main__":
    main()
