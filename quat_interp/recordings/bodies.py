"""Choosing one body or episode by its label, among rows that hold several."""

import shlex
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .recording import RecordingError, listed


class Label:
    """A column that says whose row each is. With a `wanted` value, it selects rows."""

    def __init__(self, name: str, wanted: object = None) -> None:
        self._name, self._wanted = name, None if wanted is None else str(wanted)
        self._seen: Counter[str] = Counter()

    def select(self, values: Any) -> NDArray[np.bool_]:
        """Which of these rows are wanted."""
        texts = [text.strip(' "\t') for text in np.asarray(values).astype(str).tolist()]
        self._seen.update(filter(None, texts))
        return np.array([self._wanted in (None, text) for text in texts], bool)

    def check(self) -> None:
        """Raise RecordingError if what was selected is nothing, or more than one thing."""
        values = listed(self._seen)
        if self._wanted is not None and self._wanted not in self._seen:
            raise RecordingError(f"no row has {self._name}={self._wanted}; there are {values}")
        # Values that hardly ever come twice count the rows, and name no body.
        if self._wanted is None and 1 < len(self._seen) <= sum(self._seen.values()) / 2:
            example = shlex.quote(f"{self._name}={next(iter(self._seen))}")
            raise RecordingError(
                f"the rows are of several bodies, episodes or frames ({self._name} is {values});"
                f" choose one, as in --where {example}, or merge them with --run all"
            )
