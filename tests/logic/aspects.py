"""What must stay the same when a list is rewritten without renumbering."""

from dlc.logic.equivalence import label_and_probabilities


def whole_answer(target, number, rule):
    return number, label_and_probabilities(target, number, rule)
