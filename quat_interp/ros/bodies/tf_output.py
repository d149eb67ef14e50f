"""The one /tf message that carries the main body and those of target_tf."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...motion import Samples
from ..wire.encode import ZERO, TransformIds
from ..wire.transforms import TransformsWriter
from .body import Body
from .tf_body import TfBody


class TfOutput:
    """`settled` is whether every body was shown at rest in the samples last taken."""

    def __init__(self, bodies: Collection[TfBody]) -> None:
        self._bodies = bodies
        self.shown: list[TfBody] = []
        self._rows: Any = None
        self._absent: bytes | None = None
        self._writer: TransformsWriter | None = None
        self._main_ids: TransformIds | None = None
        self.settled = True

    def forget(self) -> None:
        """Call it when a body comes or goes, or its parent changes."""
        self._absent, self.shown = None, []

    def take(self, samples: Samples) -> None:
        self._samples = samples
        is_absent = np.isnan(samples.orientations[:, 0])
        if (absent := is_absent.tobytes()) != self._absent:
            self._absent, self._writer = absent, None
            self.shown = [body for body in self._bodies if not absent[body.row]]
            self._rows = np.array([body.row for body in self.shown], np.int64)
        self.settled = bool(np.count_nonzero(samples.settled) == len(self._bodies))

    def message(self, packed_stamp: bytes, main: Body) -> bytes:
        """Empty if there is nothing to show."""
        sample, samples = main.sample, self._samples
        if sample is None and not self.shown:
            return b""
        main_ids = None if sample is None else main.ids
        if self._writer is None or main_ids is not self._main_ids:
            frames = [body.ids for body in self.shown]
            if main_ids is not None:
                frames.insert(0, main_ids)
            self._writer, self._main_ids = TransformsWriter(frames), main_ids
        poses = np.concatenate((samples.positions, samples.orientations), 1).take(self._rows, 0)
        if sample is not None:
            poses = np.concatenate(([(*(sample.position or ZERO), *sample.orientation)], poses))
        return self._writer.write(packed_stamp, poses)
