"""Works out, once for each span, the terms that a curve's formula reads.

A span is the time from one keyframe to the next, and its step is the turn between the two, as a
rotation vector. Each table has a row for every span and one more at each end. Those two carry on at
the rate the curve has there, which gives extrapolation, and the last keyframe exactly, with no
special case.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._formulas import algebra, curves
from ._kernels.kernel import Kernel
from ._kernels.signature import ROTATION, Kind, unchecked

Array = NDArray[Any]

_Q, _V, _N = unchecked(4), unchecked(3), unchecked()  # A quaternion, a vector and a number.

_UNIT = Kernel(algebra.unit, (4,), quats=ROTATION)
_STEP = Kernel(curves.step_and_sign, (3,), (), a=_Q, b=_Q)
_SLOPE = Kernel(curves.slope_from_rate, (3,), r=_V, rate=_V)
_PARABOLA_RATE = Kernel(
    curves.parabola_rate, (3,), step_in=_V, span_in=_N, step_out=_V, span_out=_N
)
_SQUAD_RATE = Kernel(curves.squad_rate, (3,), step_in=_V, span_in=_N, step_out=_V, span_out=_N)
_CONTROLS = Kernel(
    curves.squad_controls, (4,), (3,), start=_Q, end=_Q, step=_V, span=_N, rate0=_V, rate1=_V
)
_BALANCED_RATE = Kernel(
    curves.balanced_rate,
    (3,),
    step_in=_V,
    span_in=_N,
    earlier=_V,
    step_out=_V,
    span_out=_N,
    later=_V,
)
_ACCELERATIONS = Kernel(
    curves.cubic_accelerations, (3,), (3,), step=_V, span=_N, rate0=_V, rate1=_V
)
_BLEND = Kernel(curves.blend, (3,), a=_V, weight_a=_N, b=_V, weight_b=_N)
_QUINTIC = Kernel(
    curves.quintic_terms, *5 * [(3,)], step=_V, span=_N, rate0=_V, rate1=_V, accel0=_V, accel1=_V
)

# Each sweep halves the distance to the cubic spline's rates, starting from a parabola's. What is
# left only shapes the curve slightly: the quintics are continuous in acceleration for any rates.
_SWEEPS = 12


def extended(rows: Array, before: Any = None, after: Any = None) -> Array:
    """`rows` between two more, by default copies of its first and last."""
    return np.concatenate(
        [[rows[0] if before is None else before], rows, [rows[-1] if after is None else after]]
    )


def starts_and_steps(quats: Array) -> tuple[Array, Array]:
    """Each row's first orientation (unit, signs continuous) and its turn, in float64."""
    dtype: Any = np.float32 if quats.dtype.char == "f" else np.float64
    starts, steps = np.empty((len(quats) + 1, 4), dtype), np.zeros((len(quats) + 1, 3), dtype)
    signs = np.empty(len(quats) - 1, dtype)
    _UNIT.on_arrays(quats, out=[starts[1:]])
    _STEP.on_arrays(starts[1:-1], starts[2:], out=[steps[1:-1], signs])
    if (signs < 0).any():
        starts[2:] *= np.cumprod(signs)[:, None]
    starts[0], steps[0], steps[-1] = starts[1], steps[1], steps[-2]
    return starts.astype(np.float64, copy=False), steps.astype(np.float64, copy=False)


def _straight(starts: Array, steps: Array, spans: Array) -> list[Array]:
    return [starts, steps]


def _squad(starts: Array, all_steps: Array, spans: Array) -> list[Array]:
    quats, steps = starts[1:], all_steps[1:-1]
    inner = _SQUAD_RATE.call(steps[:-1], spans[:-1], steps[1:], spans[1:])
    rates = extended(inner, steps[0] / spans[0], steps[-1] / spans[-1])
    controls, control_steps = _CONTROLS.call(
        quats[:-1], quats[1:], steps, spans, rates[:-1], rates[1:]
    )
    return [
        starts,
        all_steps,
        extended(controls, quats[0], quats[-1]),
        extended(control_steps, steps[0], steps[-1]),
    ]


def _spline_rates(steps: Array, spans: Array) -> Array:
    inner = _PARABOLA_RATE.call(steps[:-1], spans[:-1], steps[1:], spans[1:])
    first, last = steps[0] / spans[0], steps[-1] / spans[-1]
    if len(inner):  # The ends lie on the parabola through the nearest three keyframes.
        first = 2.0 * first - _SLOPE.call(steps[0], inner[0])
        last = 2.0 * last - _SLOPE.call(-steps[-1], inner[-1])
    rates = extended(inner, first, last)
    for _ in range(_SWEEPS):
        rates[1:-1] = _BALANCED_RATE.call(
            steps[:-1], spans[:-1], rates[:-2], steps[1:], spans[1:], rates[2:]
        )
    return rates


def _spline(starts: Array, all_steps: Array, spans: Array) -> list[Array]:
    steps = all_steps[1:-1]
    rates = _spline_rates(steps, spans)
    leaving, arriving = _ACCELERATIONS.call(steps, spans, rates[:-1], rates[1:])
    # The longer span has more say, because a change of acceleration bends it further.
    inner = _BLEND.call(arriving[:-1], spans[:-1], leaving[1:], spans[1:])
    accels = extended(inner, leaving[0], arriving[-1])
    linear, *higher = _QUINTIC.call(steps, spans, rates[:-1], rates[1:], accels[:-1], accels[1:])
    zero = np.zeros(3)
    return [
        starts,
        extended(linear, after=rates[-1] * spans[-1]),
        *(extended(terms, zero, zero) for terms in higher),
    ]


class Method(NamedTuple):
    tables: Callable[..., list[Array]]  # Of the starts, the steps and the spans between keyframes.
    orientation: Kernel  # Of a row of each table, and the fraction.
    motion: Kernel  # Of the same and the span: the orientation and its angular velocity.


def _method(tables: Callable[..., list[Array]], curve: Any, **kinds: Kind) -> Method:
    def motion(*terms: Any) -> Any:
        q, rate = curve(*terms[:-1])
        return q, algebra.scale(rate, 1.0 / terms[-1])

    return Method(
        tables,
        Kernel(lambda *terms: curve(*terms)[0], (4,), **kinds, u=_N),
        Kernel(motion, (4,), (3,), **kinds, u=_N, span=_N),
    )


METHODS = {
    "slerp": _method(_straight, curves.steady, start=_Q, step=_V),
    "nlerp": _method(_straight, curves.chord, start=_Q, step=_V),
    "squad": _method(_squad, curves.squad, start=_Q, step=_V, control=_Q, control_step=_V),
    "spline": _method(_spline, curves.quintic, start=_Q, **{f"term{n}": _V for n in range(1, 6)}),
}
