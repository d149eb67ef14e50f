"""Euler angles. Lower-case sequences turn about fixed axes, upper-case about the body's."""

from .._kernels.operations import atan2, cos, length, select, sin
from .._kernels.tracing import Value, Vector

_FIXED = [a + b + c for a in "xyz" for b in "xyz" for c in "xyz" if a != b != c]
SEQUENCES = (*_FIXED, *(name.upper() for name in _FIXED))

# At gimbal lock one of `to_euler`'s two pairs of terms should vanish. Rounding leaves it up to this
# many eps of the other pair's size.
_LOCKED_WITHIN_EPS = 1.5


def _axes(sequence: str) -> tuple[int, int, int, bool, bool]:
    """The first two fixed axes, the remaining one, whether they are right-handed, and whether the
    sequence returns to the first. Turns about the body's axes are the same turns in reverse.
    """
    i, j, last = map("xyz".index, sequence if sequence.islower() else sequence.lower()[::-1])
    return i, j, 3 - i - j, (j - i) % 3 == 1, i == last


def _signed(x: Value, positive: bool) -> Value:
    return x if positive else -x


def from_euler(angles: Vector, sequence: str) -> Vector:
    i, j, k, right_handed, repeats = _axes(sequence)
    first, middle, last = (0.5 * x for x in (angles if sequence.islower() else angles[::-1]))
    cc, cs = cos(first) * cos(last), cos(first) * sin(last)
    sc, ss = sin(first) * cos(last), sin(first) * sin(last)
    c, s = cos(middle), sin(middle)
    handed = _signed(s, right_handed)
    if repeats:
        q = {i: c * (sc + cs), j: s * (cc + ss), k: handed * (cs - sc), 3: c * (cc - ss)}
    else:
        q = {
            i: c * sc - handed * cs,
            j: s * cc + _signed(c, right_handed) * ss,
            k: c * cs - handed * sc,
            3: c * cc + handed * ss,
        }
    return q[0], q[1], q[2], q[3]


def to_euler(q: Vector, sequence: str) -> Vector:
    """After Bernardes and Viollet (2022), with no arcsine to lose digits near gimbal lock.

    a + ib has half the sum of the outer angles as its argument, and c + id half their difference.
    """
    i, j, k, right_handed, repeats = _axes(sequence)
    a, b, c, d = q[3], q[i], q[j], _signed(q[k], right_handed)
    pitch_sine = 2.0 * (a * c - b * d)
    if not repeats:
        a, b, c, d = a - c, b + d, c + a, d - b
    sum_size, difference_size = length((a, b)), length((c, d))
    # At the lock one pair is only rounding. Copying the other into it makes the first angle zero.
    lock = _LOCKED_WITHIN_EPS * a.eps
    no_sum, no_difference = sum_size <= lock * difference_size, difference_size <= lock * sum_size
    sum_size, difference_size = (
        select(no_sum, 0.0, sum_size),
        select(no_difference, 0.0, difference_size),
    )
    a, b = select(no_sum, c, a), select(no_sum, d, b)
    c, d = select(no_difference, a, c), select(no_difference, b, d)
    first = select(no_sum | no_difference, 0.0, atan2(b * c - a * d, a * c + b * d))
    last = atan2(b * c + a * d, a * c - b * d)
    if repeats:
        angles = first, 2.0 * atan2(difference_size, sum_size), last
    else:
        angles = first, atan2(pitch_sine, sum_size * difference_size), _signed(last, right_handed)
    return angles if sequence.islower() else angles[::-1]
