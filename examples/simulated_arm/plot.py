"""Draws each pair of runs, with the feature on and off."""

from matplotlib.figure import Figure

from .measures import speed

CURVES = {
    "Tool y, m": lambda log: log.tool[:, 1],
    "Tool z, m": lambda log: log.tool[:, 2],
    "Speed, m/s": speed,
    "Force, N": lambda log: log.force,
    "Gripper": lambda log: log.gripper,
}


def draw(pairs, file):
    figure = Figure(figsize=(3 * len(pairs), 1.8 * len(CURVES)), constrained_layout=True)
    grid = figure.subplots(len(CURVES), len(pairs), sharex="col", sharey="row", squeeze=False)
    for column, (feature, (on, off)) in zip(grid.T, pairs.items(), strict=True):
        for axes, curve in zip(column, CURVES.values(), strict=True):
            axes.plot(off.time, curve(off), color="tab:orange", label="off")
            axes.plot(on.time, curve(on), color="tab:blue", label="on")
        column[0].set_title(feature)
        column[-1].set_xlabel("Time, s")
    for axes, name in zip(grid[:, 0], CURVES, strict=True):
        axes.set_ylabel(name)
    grid[0, 0].legend()
    figure.savefig(file)
