"""The command line from file to file, start-up included, beside a NumPy and SciPy script."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from quat_interp import rotation
from quat_interp.recordings import Recording, write_recording

from .report import table

OURS = (sys.executable, "-m", "quat_interp")
PEER = (sys.executable, Path(__file__).with_name("files_peer.py"))
INPUT_RATE, OUTPUT_RATE = 100, 101  # As many rows out as in, and nearly all between two.


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    scale = 10 if parser.parse_args(argv).quick else 1
    with tempfile.TemporaryDirectory() as folder:
        resampling(Path(folder), 1_000_000 // scale)
        smoothing(Path(folder), 60 // scale)
        other_commands(Path(folder), 100_000 // scale)


def resampling(folder: Path, large: int) -> None:
    source, output, rows = folder / "in.tum", folder / "out.tum", []
    ours = [*OURS, "resample", source, "-o", output, "--rate", OUTPUT_RATE]
    for count, repeats in ((3000, 5), (large, 2)):
        write_recording(source, _motion(count, INPUT_RATE))
        we, they = _best([ours, [*PEER, source, output, OUTPUT_RATE]], repeats)
        rows.append([f"{count:,}", *we, *they, they.seconds / we.seconds])
    write_recording(source, _motion(10 * large, INPUT_RATE))
    rows.append([f"{10 * large:,}", *_cost(ours), None, None, None])
    table(
        "Resampling a TUM file, beside a loadtxt, SciPy Slerp and savetxt script",
        ["Rows", "Ours (s)", "Ours (MB)", "Script (s)", "Script (MB)", "Times faster"],
        rows,
    )


def smoothing(folder: Path, short_seconds: int) -> None:
    source, rows = folder / "in.tum", []
    modes = ("predict", "timed", "slerp")
    cases = [(mode, rate, short_seconds) for rate in (300, 30) for mode in modes]
    for mode, rate, seconds in [*cases, ("slerp", 30, 10 * short_seconds)]:
        write_recording(source, _motion(rate * seconds, rate))
        command = [*OURS, "smooth", source, "-o", folder / "out.tum", "--rate", 1000]
        (cost,) = _best([[*command, "--mode", mode]], 2 if seconds == short_seconds else 1)
        rows.append([mode, rate, seconds, *cost, seconds / cost.seconds])
    table(
        "Smoothing poses to 1 kHz, limits on",
        ["Mode", "Input (Hz)", "Recording (s)", "Time (s)", "Memory (MB)", "Times real time"],
        rows,
    )


def other_commands(folder: Path, count: int) -> None:
    source, bag = folder / "in.tum", folder / "in.mcap"
    write_recording(source, _motion(count, INPUT_RATE))
    spline = ["--rate", OUTPUT_RATE, "--method", "spline"]
    commands = {
        "resample by spline": ["resample", source, "-o", folder / "out.tum", *spline],
        "convert TUM to mcap": ["convert", source, "-o", bag],
        "convert mcap to TUM": ["convert", bag, "-o", folder / "out.tum"],
        "inspect": ["inspect", source],
        "plot": ["plot", source, "-o", folder / "out.png"],
    }
    table(
        f"Other commands, on {count:,} rows",
        ["Command", "Time (s)", "Memory (MB)"],
        [[name, *_cost([*OURS, *command])] for name, command in commands.items()],
    )


def _motion(count: int, rate: float) -> Iterator[Recording]:
    """Hand-like motion at Unix times, rounded to seven places as a recorder would print it."""
    for start in range(0, count, 10_000):
        seconds = np.arange(start, min(start + 10_000, count)) / rate
        waves = np.sin(np.outer(seconds, [0.7, 1.1, 1.7, 0.9, 1.3, 0.5]))
        yield Recording(
            1_700_000_000 * 10**9 + np.rint(seconds * 1e9).astype(np.int64),
            rotation.from_rotvec(0.7 * waves[:, :3]).round(7),
            (0.3 * waves[:, 3:]).round(7),
        )


def _best(commands: Sequence[Sequence[object]], repeats: int) -> list[Cost]:
    """Each command's best run. They take turns, so that a busy moment is not one's alone."""
    rounds = [[_cost(command) for command in commands] for _ in range(repeats)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def _cost(command: Sequence[object]) -> Cost:
    """Wall time and peak memory of one process."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read().decode() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(words)} failed:\n{messages}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


if __name__ == "__main__":
    main()
