"""Choosing one body or episode by its label, among rows that hold several."""

import shlex
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .recording import RecordingError, listed


def rows_with_label(name: str, labels: Iterable[object], wanted: object) -> NDArray[np.bool_]:
    """Which rows have the `wanted` label in the column `name`. With None, all of them.

    Raises RecordingError if that is no row, or rows of more than one body.
    """
    texts = [str(label).strip(' "\t') for label in labels]
    counts = Counter(filter(None, texts))
    if wanted is not None:
        if str(wanted) not in counts:
            raise RecordingError(f"no row has {name}={wanted}; there are {listed(counts)}")
        return np.array(texts, object) == str(wanted)
    # Values that hardly ever come twice count the rows, and name no body.
    if 1 < len(counts) <= counts.total() / 2:
        example = shlex.quote(f"{name}={next(iter(counts))}")
        raise RecordingError(
            f"the rows are of several bodies, episodes or frames ({name} is {listed(counts)});"
            f" choose one, as in --where {example}, or merge them with --run all"
        )
    return np.ones(len(texts), bool)
