"""Formats that hold poses but are not read, and the way from each to one that is."""

from pathlib import Path

from .recording import RecordingError

_AS_CSV = "save its poses as CSV"
_FORMATS = (
    (".npy .npz", "a NumPy array file", f"{_AS_CSV} with numpy.savetxt"),
    (".ulg", "a PX4 ULog", f"{_AS_CSV} with ulog2csv, from pyulog"),
    (".tlog", "a MAVLink log", f"{_AS_CSV} with mavlogdump.py, from pymavlink"),
    (".parquet", "a Parquet table", f"{_AS_CSV} with pandas"),
    (".h5 .hdf5", "an HDF5 file", f"{_AS_CSV} with h5py and numpy.savetxt"),
    (".mat", "a MATLAB file", f"{_AS_CSV} with writematrix"),
    (".pkl .pickle", "a Python pickle", _AS_CSV),
    (".json .jsonl", "a JSON file", _AS_CSV),
    (".yaml .yml", "a YAML file", "for a bag, give its folder"),
    (".xlsx .xls .ods", "a spreadsheet", _AS_CSV),
    (".c3d .tak .bvh .fbx", "a motion capture file", _AS_CSV),
    (".gz .bz2 .xz .zip .tar .7z .zst .zstd", "a compressed file or archive", "unpack it"),
    (".active", "a ROS 1 bag that was never closed", "run 'rosbag reindex', and end it in .bag"),
)


def refuse_foreign(path: Path) -> None:
    for suffixes, name, way_forward in _FORMATS:
        if path.suffix.lower() in suffixes.split():
            raise RecordingError(f"this is {name}, which is not read; {way_forward}")
