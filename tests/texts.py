"""Made-up texts for the tests of learning from text."""

import numpy as np

from dlc.rules.ir import Input
from dlc.tables.table import Column


def text_column(texts, name="text"):
    return Column(Input(name, "text"), np.array(texts, object))
