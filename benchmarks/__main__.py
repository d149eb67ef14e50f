"""Runs each benchmark in a process of its own, and prints its tables."""

import argparse
import subprocess
import sys

BENCHMARKS = ("node", "engine", "calm", "chunks", "tracking", "accuracy", "rotation", "files")
SOAKS = ("soak_promises", "soak_engine", "soak_node")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="smaller and shorter runs")
    parser.add_argument("--soak", action="store_true", help="add the soaks: about half an hour")
    args = parser.parse_args()
    failed = [
        name
        for name in BENCHMARKS + SOAKS * args.soak
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *["--quick"] * args.quick])
    ]
    return f"failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
