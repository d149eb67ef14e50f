"""The node's cost, rate, jitter and latency over DDS, beside two hand-written nodes.

CPU is the whole process's, middleware threads included. The nodes of a table take turns, and
each figure is the median of its rounds.
"""

import argparse
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

import numpy as np

from .report import table

MODES = ("slerp", "predict", "timed")
PLAIN, SCIPY = "Plain node", "SciPy node"
BACKENDS = {"numpy": "quat_interp, NumPy"}
if find_spec("llvmlite"):
    BACKENDS["numba"] = "quat_interp, numba"


@contextmanager
def running(network, options_by_name):
    from .node_trial import Trial

    with ExitStack() as stack:
        trials = {name: Trial(network, **options) for name, options in options_by_name.items()}
        for trial in trials.values():
            stack.callback(trial.close)
        for trial in trials.values():
            trial.connect()
        yield trials


def compare(network, options_by_name, rounds, seconds=1.0):
    from .node_trial import Figures

    with running(network, options_by_name) as trials:
        results = [[trial.measure(seconds) for trial in trials.values()] for _ in range(rounds)]
    medians = np.median(results, axis=0).tolist()
    return {name: Figures(*row) for name, row in zip(options_by_name, medians, strict=True)}


def cost(network, rounds):
    nodes = {f"quat_interp, {mode}": {"mode": mode} for mode in MODES}
    nodes["quat_interp, limits off"] = {"limits": False}
    nodes["quat_interp, nobody subscribed"] = {"listen": False}
    nodes |= {PLAIN: {"peer": "plain"}, SCIPY: {"peer": "scipy"}}
    figures = compare(network, {name: {"rate": 1000} | o for name, o in nodes.items()}, rounds + 2)
    plain = figures[PLAIN].cpu_per_tick_us
    table(
        "Node cost at 1 kHz, pose and tf subscribed, 10 Hz in",
        ["Node", "CPU per tick (µs)", "Ratio to plain", "Rate (Hz)", "p99 jitter (µs)"],
        [
            [name, cpu, cpu / plain, *(None if np.isnan(x) else x for x in (rate, jitter))]
            for name, (cpu, _, rate, jitter, _) in figures.items()
        ],
    )


def rates(network, rounds):
    rows = []
    for rate in (100, 500, 1000, 5000):
        nodes = {"ours": {"rate": rate}, "plain": {"rate": rate, "peer": "plain"}}
        ours, plain = compare(network, nodes, rounds).values()
        rows.append([rate, ours.rate, plain.rate, ours.jitter_us, plain.jitter_us])
        rows[-1] += [ours.cpu_percent, plain.cpu_percent]
    measures = ("achieved (Hz)", "p99 jitter (µs)", "CPU (% of a core)")
    header = [text for measure in measures for text in (f"Ours: {measure}", "Plain")]
    table("Node rate and jitter", ["Rate (Hz)", *header], rows)


def latency(network, rounds):
    nodes = {"quat_interp": {"rate": 1000}, PLAIN: {"rate": 1000, "peer": "plain"}}
    rows = []
    with running(network, nodes) as trials:
        for name, trial in trials.items():
            trial.resume()
            delays = [trial.latency_ms(step) for step in range(1, 8 * rounds)]
            trial.suspend()
            rows.append([name, float(np.median(delays)), max(delays)])
    header = ["Node", "Median (ms)", "Worst (ms)"]
    table("From sending a goal to receiving the first moved pose, at 1 kHz", header, rows)


def bodies(network, rounds, counts=(1, 10, 100, 1000)):
    rows = []
    for count in counts:
        nodes = {name: {"backend": name} for name in BACKENDS} | {PLAIN: {"peer": "plain"}}
        if count < 1000:  # It would not get through their targets, let alone tick.
            nodes[SCIPY] = {"peer": "scipy"}
        shared = {"rate": 100, "bodies": count}
        figures = compare(network, {name: shared | own for name, own in nodes.items()}, rounds)
        plain = figures[PLAIN].cpu_per_tick_us
        rows += [
            [count, BACKENDS.get(name, name), rate, cpu, cpu / plain]
            for name, (cpu, _, rate, *_) in figures.items()
        ]
    header = ["Bodies", "Node", "Rate (Hz)", "CPU per tick (µs)", "Ratio to plain"]
    table("Many bodies at 100 Hz, 10 Hz in, with our limits on", header, rows)


def overload(network, rounds, counts=(2000, 4000, 8000)):
    rows = []
    for count in counts:
        nodes = {name: {"backend": name, "rate": 100, "bodies": count} for name in BACKENDS}
        figures = compare(network, nodes, rounds)
        rows += [
            [count, BACKENDS[name], each.rate, each.cpu_percent, 100 * each.share_moving]
            for name, each in figures.items()
        ]
    header = ["Bodies", "Node", "Rate (Hz)", "CPU (% of a core)", "Ticks that moved (%)"]
    table("Thousands of bodies, with 100 Hz asked for", header, rows)


TABLES = {part.__name__: part for part in (cost, rates, latency, bodies, overload)}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer rounds")
    parser.add_argument("--only", choices=TABLES, help="print just this table")
    parser.add_argument("--udp", action="store_true", help="without Fast DDS's shared memory")
    args = parser.parse_args(argv)
    from .node_trial import Network

    network = Network(udp=args.udp)
    try:
        for name in [args.only] if args.only else TABLES:
            TABLES[name](network, 1 if args.quick else 3)
    finally:
        network.close()


if __name__ == "__main__":
    main()
