"""Keeps the carried orientation at unit length as rounding errors add up."""

from ...compiling import Vector, formula
from ..state import Body

# Dividing by a norm that is this close to 1 would only shake the last bit.
UNIT_ROUNDING = 3e-16


@formula
def normalized(q: Vector) -> Vector:
    """`q` at unit length; bit for bit the same if it already was."""
    norm = abs(q)
    return Vector(part / norm for part in q) if abs(norm - 1.0) > UNIT_ROUNDING else q


@formula
def renormalize(body: Body) -> None:
    output, rules = body.orientation.output, body.rules
    drift = abs(abs(output.point) - 1.0)
    if drift > body.norm_drift:
        body.norm_drift = drift
    body.since_renormalizing = body.since_renormalizing + 1.0
    if drift > rules.renormalize_tolerance or body.since_renormalizing >= rules.renormalize_period:
        body.since_renormalizing = 0.0
        body.renormalizations = body.renormalizations + 1.0
        output.point = normalized(output.point)
