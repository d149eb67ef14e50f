"""What the user says of a recording, where the recording itself does not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .recording import RecordingError

TEXT_FORMATS = {"tum": "TUM", "euroc": "EuRoC", "kitti": "KITTI", "csv": "CSV"}

Run = int | Literal["all"] | None


@dataclass(frozen=True)
class Hints:
    """The keywords of `read_recording`, which describes them."""

    topic: str | None = None
    frames: Sequence[str] | None = None
    format: str | None = None
    columns: str | None = None
    skip_lines: int = 0
    time_unit: str | None = None
    length_unit: str | None = None
    angle_unit: str | None = None
    where: Mapping[str, object] = field(default_factory=dict)
    run: Run = None
    invert: bool = False

    def __post_init__(self) -> None:
        if self.format not in (None, *TEXT_FORMATS):
            known = ", ".join(TEXT_FORMATS)
            raise RecordingError(f"format must be one of {known}, got {self.format!r}")
        if self.skip_lines < 0:
            raise RecordingError(f"the lines to skip must be 0 or more, got {self.skip_lines}")
        if self.run not in (None, "all") and not (isinstance(self.run, int) and self.run > 0):
            raise RecordingError(f"the run must be a number from 1, or all, got {self.run!r}")
