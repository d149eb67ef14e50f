"""Rows as text, with the shortest numbers that read back exactly."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ... import rotation
from ..reading import times_file
from ..recording import Floats, Recording, Stamps

try:
    import orjson

    def _as_json(rows: Floats) -> bytes:
        return orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)

except ImportError:  # A colcon workspace need have only NumPy. The numbers are the same.

    def _as_json(rows: Floats) -> bytes:
        return json.dumps(rows.tolist(), separators=(",", ":")).encode()


_CSV_ORIENTATIONS = {
    "csv": "qx,qy,qz,qw",
    "csv-wxyz": "qw,qx,qy,qz",
    "csv-rpy": "roll_rad,pitch_rad,yaw_rad",
}
_FIXED_HEADERS = {
    "tum": "# timestamp tx ty tz qx qy qz qw\n",
    "euroc": "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],"
    "q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []\n",
    "kitti": "",
}
TEXT_OUTPUTS = (*_FIXED_HEADERS, *_CSV_ORIENTATIONS)
NEED_POSITIONS = tuple(_FIXED_HEADERS)


def write_text(path: Path, blocks: Iterable[Recording], format: str) -> None:
    """Write `blocks` to `path`; for KITTI, also their stamps to the times file beside it."""
    with ExitStack() as files:
        stream = files.enter_context(open(path, "wb"))
        times = files.enter_context(open(times_file(path), "wb")) if format == "kitti" else None
        for number, block in enumerate(blocks):
            if number == 0:
                stream.write(_header(format, block).encode())
            rows = _as_json(_numbers(block, format))[2:-2]
            if format in ("tum", "kitti"):
                rows = rows.replace(b",", b" ")
            stamps = block.stamps_ns
            if times:
                stream.write(_as_lines(rows, b" ", b""))
                times.write(_with_seconds(b"%d.%09d\n" * len(block), stamps))
            elif format == "euroc":
                stream.write(_as_lines(rows, b",", b"%d,") % tuple(stamps.tolist()))
            else:
                separator = b" " if format == "tum" else b","
                stream.write(
                    _with_seconds(_as_lines(rows, separator, b"%d.%09d" + separator), stamps)
                )


def _header(format: str, block: Recording) -> str:
    if format in _FIXED_HEADERS:
        return _FIXED_HEADERS[format]
    return f"time_s,{'' if block.positions is None else 'x,y,z,'}{_CSV_ORIENTATIONS[format]}\n"


def _numbers(block: Recording, format: str) -> Floats:
    positions = block.positions
    if positions is None:
        positions = np.zeros((len(block), 3 if format in NEED_POSITIONS else 0))
    if format == "kitti":
        return np.dstack([rotation.to_matrix(block.orientations), positions]).reshape(-1, 12)
    if format == "csv-rpy":
        return np.hstack([positions, rotation.to_euler(block.orientations)])
    if format in ("euroc", "csv-wxyz"):
        return np.hstack([positions, rotation.to_wxyz(block.orientations)])
    return np.hstack([positions, block.orientations])


def _as_lines(json_rows: bytes, separator: bytes, prefix: bytes) -> bytes:
    """From "1,2],[3,4" to one line for each row, starting with `prefix`."""
    return b"".join([prefix, json_rows.replace(b"]%b[" % separator, b"\n" + prefix), b"\n"])


def _with_seconds(template: bytes, stamps_ns: Stamps) -> bytes:
    """Fill each "%d.%09d" with a stamp. They rise, so any negative ones come first."""
    template = template.replace(b"%d.", b"-%d.", int(np.sum(stamps_ns < 0)))
    return template % tuple(np.column_stack(np.divmod(np.abs(stamps_ns), 10**9)).ravel().tolist())
