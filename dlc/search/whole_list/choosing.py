"""The best literal for a set of rows, read off one histogram.

If the rule being shaped took a row, the row's loss would change from what it is now to
`scratch.hope`. A fall is a gain and a rise is a harm; the histogram sums both by bin.
"""

import numpy as np

from dlc.kernels import inner
from dlc.search.bitsets import lowest_bit, popcount
from dlc.search.whole_list.editing import ONE, index
from dlc.search.whole_list.state import Data, Draft, Scratch, uniform

_TWO = np.uint64(2)


@inner
def fill_histogram(
    data: Data, draft: Draft, scratch: Scratch, sample: int
) -> tuple[float, float]:
    """Sum `scratch.rows` by bin, and return their total gain and harm.

    Wrong rows are few and matter most, so they are sampled apart from right ones. The
    rows were shuffled, which makes every n-th word of a bitset a fair sample.
    """
    histogram, sums, rows = scratch.histogram, scratch.sums, scratch.rows
    for cell in range(len(histogram)):
        histogram[cell] = 0.0
    gain = harm = 0.0
    flip = np.uint64(0)
    for _ in range(2):
        count = 0
        for word in range(len(rows)):
            count += popcount(rows[word] & (draft.wrong[word] ^ flip))
        step = 1 + count // sample
        word = int(uniform(scratch.random) * step)
        while word < len(rows):
            left = rows[word] & (draft.wrong[word] ^ flip)
            while left:
                row = np.uint64(64 * word + lowest_bit(left))
                left &= left - ONE
                k = data.classes[row]
                change = draft.losses[draft.slot_of[row], k] - scratch.hope[k]
                amount = abs(change) * data.weights[row] * step
                side = np.uint64(change < 0)
                harm += amount * side
                gain += amount * (ONE - side)
                for cell in range(data.row_starts[row], data.row_starts[row + ONE]):
                    histogram[_TWO * data.row_bins[cell] + side] += amount
            word += step
        flip = ~flip
    gain_so_far = harm_so_far = 0.0
    for feature in range(len(data.common_bin)):
        first, stop = data.first_bin[feature], data.first_bin[feature + 1]
        other_gain, other_harm = gain, harm
        for bin in range(first, stop):
            other_gain -= histogram[_TWO * bin]
            other_harm -= histogram[_TWO * bin + ONE]
        histogram[_TWO * data.common_bin[feature]] = other_gain
        histogram[_TWO * data.common_bin[feature] + ONE] = other_harm
        for bin in range(first, stop):
            gain_so_far += histogram[_TWO * bin]
            harm_so_far += histogram[_TWO * bin + ONE]
            sums[_TWO * bin + _TWO] = gain_so_far
            sums[_TWO * bin + _TWO + ONE] = harm_so_far
    return gain, harm


@inner
def best_literal(
    data: Data,
    scratch: Scratch,
    price: float,
    home: int,
    away_price: float,
    precision: float,
    seed_row: int,
) -> tuple[int, float, float]:
    """The best literal in the histogram (-1 if none), its score, and its net gain.

    With `precision` 0, the score is the net gain less the price. Otherwise it is FOIL's
    information gain over that precision, which looks further ahead. A literal on
    another feature than `home` costs `away_price` more. `seed_row`, unless it is -1,
    must pass. Ties are broken by starting from a random literal.
    """
    histogram, sums, spans = scratch.histogram, scratch.sums, data.spans
    # A first split may gain nothing, as in exclusive-or, so a score of 0 will do.
    best, best_score, best_net = -1, -1e-3 if precision else -np.inf, 0.0
    all_harm = sums[_TWO * data.first_bin[1] + ONE] - 1e-6
    count = np.uint64(len(spans))
    literal = np.uint64(uniform(scratch.random) * count)
    for _ in range(count):
        literal = literal - ONE if literal else count - ONE
        start, stop = _TWO * spans[literal, 0], _TWO * spans[literal, 1]
        hole = _TWO * spans[literal, 2]
        gain = sums[stop] - sums[start] - histogram[hole]
        harm = sums[stop + ONE] - sums[start + ONE] - histogram[hole + ONE]
        if precision:
            # log(r) <= r - 1 rules out most literals without a logarithm or a division.
            expected = (gain + harm + 1e-6) * precision
            if gain * (gain - expected) <= best_score * expected or gain < 1e-6:
                continue
            if harm >= all_harm:
                continue
            score = gain * np.log(gain / expected) - price * (data.units[literal] - 1)
        else:
            score = gain - harm - price * data.units[literal]
        if score <= best_score + 1e-7:
            continue
        if data.feature[literal] != home:
            score -= away_price
        if score > best_score and (
            seed_row < 0
            or data.passes[literal, seed_row >> 6] >> np.uint64(seed_row & 63) & ONE
        ):
            best, best_score, best_net = index(literal), score, gain - harm
    return best, best_score, best_net
