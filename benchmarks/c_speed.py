"""Generated C beside its own readable chain and beside compiled trees, in ns a row.

Held-out rows are drawn at random, so they are unsorted. Against the chain, both forms get
categories as strings. Against the trees, which take only numbers, both get them encoded.

    python -m benchmarks.c_speed [DATA_FOLDER]
"""

import sys
from collections.abc import Iterable
from statistics import geometric_mean

import numpy as np

from benchmarks.native import Structs, bound, library, seconds
from benchmarks.peer_trees import HEADING, Pairing, pairings, peer_codes

ROWS = 100_000
OURS = ("chain", "one row", "batch", "batch, codes")
PEERS = ("m2cgen", "tl2cgen", "emlearn", "emlearn, bare")

EACH = """
void each(const model_input *rows, size_t n, int *out) {
    for (size_t i = 0; i < n; i++) out[i] = model_predict(&rows[i]);
}"""
BATCH = """
void batch(const model_input *rows, size_t n, int *out) { model_predict_many(rows, n, out); }"""
CODED = """
void encode(const model_input *rows, size_t n, model_codes *codes) {
    for (size_t i = 0; i < n; i++) model_encode(&rows[i], &codes[i]);
}
void coded(const model_input *rows, const model_codes *codes, size_t n, int *out) {
    model_predict_many_coded(rows, codes, n, out);
}"""
PEER = """
#include <stddef.h>
void each(%s *rows, size_t n, int *out) {
    for (size_t i = 0; i < n; i++) out[i] = classify(rows + i * %d);
}"""


def time_ours(pairing: Pairing, drawn: np.ndarray) -> dict[str, float]:
    model, out = pairing.model, np.zeros(ROWS, np.intc)
    structs = Structs(model.file, pairing.rows, drawn)
    coded = any(input.kind == "category" for input in model.file.used_inputs)
    chain = library(model.emit("c", name="model") + EACH)
    fast = model.emit("c", name="model", optimize="speed")
    speed = library(fast + EACH + BATCH + (CODED if coded else ""))
    functions = zip(OURS, (chain.each, speed.each, speed.batch, speed.batch))
    calls = {name: bound(call, structs.rows, ROWS, out) for name, call in functions}
    if coded:
        codes = np.zeros((ROWS, len(model.file.inputs)), np.uint32)  # room for any type
        bound(speed.encode, structs.rows, ROWS, codes)()
        calls["batch, codes"] = bound(speed.coded, structs.rows, codes, ROWS, out)
    expected, times = np.asarray(model.predict(pairing.rows))[drawn], {}
    for name, call in calls.items():
        out.fill(-1)
        times[name] = seconds(call)
        assert (np.array(model.labels)[out] == expected).all(), name
    return times


def time_peers(pairing: Pairing, drawn: np.ndarray) -> dict[str, float]:
    expected = pairing.tree.predict(pairing.tree_rows)[drawn]
    out, times = np.zeros(ROWS, np.intc), {}
    for number_type, dtype in (("double", np.float64), ("float", np.float32)):
        rows = pairing.tree_rows[drawn].astype(dtype)
        for peer in peer_codes(pairing.tree, number_type):
            code = library(peer.source + PEER % (number_type, rows.shape[1]))
            times[peer.name] = seconds(bound(code.each, rows, ROWS, out))
            # The peers round thresholds, so a few rows may differ from the tree.
            assert (pairing.tree.classes_[out] == expected).mean() > 0.95, peer.name
    return times


def report(pairs: Iterable[Pairing]) -> None:
    ratios: dict[str, list[float]] = {}
    columns = (*OURS, *PEERS, "chain / batch", "fastest peer / batch, codes")
    print(f"{HEADING}| {' | '.join(columns)} |\n" + "|---" * (3 + len(columns)) + "|")
    for pairing in pairs:
        drawn = np.random.default_rng(0).integers(len(pairing.rows), size=ROWS)
        times = time_ours(pairing, drawn) | time_peers(pairing, drawn)
        fastest = min(times[name] for name in PEERS)
        found = {
            "the chain / batch": times["chain"] / times["batch"],
            "the fastest peer / batch, codes": fastest / times["batch, codes"],
            "the fastest peer / batch, strings": fastest / times["batch"],
            "the chain / one row": times["chain"] / times["one row"],
        }
        cells = [f"{times[name] / ROWS * 1e9:.1f}" for name in (*OURS, *PEERS)]
        cells += [f"{ratio:.1f}x" for ratio in list(found.values())[:2]]
        print(f"{pairing.heading()}| {' | '.join(cells)} |", flush=True)
        for name, ratio in found.items():
            ratios.setdefault(name, []).append(ratio)
    print("\n| time of | geometric mean | lowest |\n|---|---|---|")
    for name, values in ratios.items():
        print(f"| {name} | {geometric_mean(values):.2f}x | {min(values):.2f}x |")


if __name__ == "__main__":
    report(pairings(sys.argv[1] if len(sys.argv) > 1 else None))
