"""Generated C beside scikit-learn's tf-idf and LinearSVC, from Reuters stories to topics.

The list reads `title` and `text`. The linear model reads `text`, which holds the title
too, and scores all topics in one matrix product. Both use one core.

    python -m benchmarks.c_text DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import dlc
from benchmarks.native import Structs, bound, library, seconds
from dlc.api.model import Model

EACH = """
void each(const model_input *rows, size_t n, int *out) {
    for (size_t i = 0; i < n; i++) model_predict(&rows[i], &out[i * MODEL_TARGET_COUNT]);
}"""


def time_list(model: Model, stories: pd.DataFrame, form: str) -> float:
    structs = Structs(model.file, stories, np.arange(len(stories)))
    out = np.zeros((len(stories), len(model.file.targets)), np.intc)
    code = library(model.emit("c", name="model", optimize=form) + EACH)
    taken = seconds(bound(code.each, structs.rows, len(stories), out), 3)
    topics = np.array([target.name for target in model.file.targets])
    assert [set(topics[row == 1]) for row in out] == list(
        map(set, model.predict(stories))
    )
    return taken


def time_linear(training: pd.DataFrame, stories: pd.DataFrame) -> float:
    words = TfidfVectorizer()
    X, topics = words.fit_transform(training["text"]), training[
        "topics"
    ].str.get_dummies("|")
    fits = [LinearSVC().fit(X, topics[topic]) for topic in topics]
    weights = np.ascontiguousarray(np.vstack([fit.coef_ for fit in fits]).T)
    intercepts = np.concatenate([fit.intercept_ for fit in fits])
    texts = stories["text"].tolist()
    return seconds(lambda: words.transform(texts) @ weights + intercepts > 0, 3)


def main(folder: Path) -> None:
    training, stories = (
        pd.read_csv(folder / "text" / f"reuters-{part}.csv", keep_default_na=False)
        for part in ("train", "test")
    )
    model = dlc.train(training, "topics", multi_label="|")
    times = {"tf-idf and LinearSVC": time_linear(training, stories)}
    for form in ("readable", "speed", "size"):
        times[f"dlc C, {form}"] = time_list(model, stories, form)
    print(f"{len(stories):,} stories, {model.file.conditions:,} conditions.\n")
    print("| | ms | stories a second | throughput |\n|---|---|---|---|")
    for name, taken in times.items():
        ratio = times["tf-idf and LinearSVC"] / taken
        print(
            f"| {name} | {taken * 1e3:.1f} | {len(stories) / taken:,.0f} | {ratio:.2f}x |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
