"""Plays the fuzzer's random call sequences for 3e7 ticks, and prints any that breaks a promise."""

import argparse
import itertools
import sys
from pathlib import Path

from .report import table

FIRST_SEED = 100_000  # Clear of those in the tests.


def main(argv=None):
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
    from support import fuzz
    from support.promises import BrokenPromise, Play, broken_promise

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="3e5 ticks")
    parser.add_argument("--ticks", type=float, default=3e7)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    args = parser.parse_args(argv)
    ticks = failures = 0
    for seed in itertools.count(args.first_seed):
        try:
            ticks += len(Play(script := fuzz.script(seed)).samples)
        except BrokenPromise as broken:
            failures, promise = failures + 1, broken.promise
            short = fuzz.shrink(
                script, lambda s, p=promise: getattr(broken_promise(s), "promise", "") == p
            )
            print(f"Seed {seed}: {broken}\n{short}", flush=True)
        if ticks >= (3e5 if args.quick else args.ticks):
            break
    row = [f"{seed + 1 - args.first_seed:,}", f"{ticks:,}", failures]
    table("The four promises, fuzzed", ["Call sequences", "Ticks", "Promises broken"], [row])
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
