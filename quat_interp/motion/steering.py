"""One step of jerk-limited steering in three dimensions. Every limit bounds a vector's length.

Two terms recur. The *coasting velocity* is what is left once the acceleration has been ramped to
zero at full jerk: v + a |a| / 2J. While it is within the speed limit, that ramp is always a way
to stay within all three limits, which is what guarantees them. The *response* is a time of about
one tick that softens the switching, so that the last of a move is a deadbeat linear law and
does not chatter.

The arithmetic is spelt out by component because it runs twice in every tick of every body.
"""

from math import hypot, sqrt

from .limits import Limits, Pace, stoppable_speed
from .vectors import ZERO, Vector, add_scaled, clip, dot, length, scale

# Braking is planned with less than the limits, leaving the rest for corrections on the way.
_ACCELERATION_SHARE = 0.95
_JERK_SHARE = 0.95
# A moving reference needs most of the acceleration itself. Closing a gap on it with this share
# follows recorded motion most closely.
_CATCH_UP_SHARE = 0.35

Step = tuple[Vector, Vector, Vector]  # Distance moved, new velocity, new acceleration.


class Steering:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._former_jerk = 0.0

    def set_limits(self, limits: Limits) -> None:
        if limits.jerk < self._limits.jerk:
            self._former_jerk = max(self._former_jerk, self._limits.jerk)
        self._limits = limits

    def steer(
        self,
        velocity: Vector,
        acceleration: Vector,
        error: Vector,
        wanted_velocity: Vector,
        wanted_acceleration: Vector,
        pace: Pace,
        one_way: bool,
        dt: float,
        response: float,
    ) -> Step:
        """Move for `dt` at constant jerk, no faster than `pace`.

        `error` leads from here to where the reference will be after `dt`, when it will have the
        wanted velocity and acceleration. `one_way` forbids moving against that velocity.
        """
        top_speed, top_acceleration, top_jerk = self._limits
        if self._former_jerk and (unwound := self._unwind(velocity, acceleration, dt)):
            return unwound
        vx, vy, vz = velocity
        ax, ay, az = acceleration
        ex, ey, ez = error
        jerk = _JERK_SHARE * top_jerk
        braking = _ACCELERATION_SHARE * top_acceleration
        if wanted_acceleration is not ZERO:
            if (
                hypot(*wanted_velocity) > top_speed
                or hypot(*wanted_acceleration) > top_acceleration
            ):
                wanted_velocity = clip(wanted_velocity, top_speed)
                wanted_acceleration = clip(wanted_acceleration, top_acceleration)
            braking = _CATCH_UP_SHARE * top_acceleration
        wvx, wvy, wvz = wanted_velocity
        wax, way, waz = wanted_acceleration
        half = 0.5 * dt
        sixth = dt * dt / 6.0
        lead = half + response / 3.0

        # Velocity relative to the reference, were the step to end on the wanted acceleration.
        gx, gy, gz = vx + half * ax, vy + half * ay, vz + half * az
        ux, uy, uz = gx + half * wax - wvx, gy + half * way - wvy, gz + half * waz - wvz
        # The error that would be left then, once the surplus acceleration is ramped away too.
        bx, by, bz = ax - wax, ay - way, az - waz
        ramp = hypot(bx, by, bz) / jerk
        shift = sixth / (lead + 0.5 * ramp)
        carry = ramp * ramp / 6.0
        ex += shift * ux + carry * bx - dt * vx - sixth * (ax + ax + wax)
        ey += shift * uy + carry * by - dt * vy - sixth * (ay + ay + way)
        ez += shift * uz + carry * bz - dt * vz - sixth * (az + az + waz)

        # The relative coasting velocity that closes this error and can still stop in it.
        distance = hypot(ex, ey, ez)
        closing = 0.0
        if distance > 0.0:
            pushing = (bx * ex + by * ey + bz * ez) / (distance * jerk)
            # Braking waits a whole ramp while still speeding up. While slowing, the exact wait is
            # at most half of one; 0.4 leaves no overshoot given the jerk held in reserve.
            wait = response + shift + 0.7 * ramp + 0.3 * pushing
            closing = stoppable_speed(distance, wait, braking, jerk) / distance
        cx, cy, cz = closing * ex, closing * ey, closing * ez
        if one_way and (against := -(cx * wvx + cy * wvy + cz * wvz)) > 0.0:
            # Wait rather than back up, unless already heading the other way to catch up.
            full = wvx * wvx + wvy * wvy + wvz * wvz
            if against > full > 0.0 and vx * wvx + vy * wvy + vz * wvz > -0.5 * full:
                share = against / full - 1.0
                cx, cy, cz = cx + share * wvx, cy + share * wvy, cz + share * wvz
        # The acceleration that gives it: solve a * (lead + |a| / 2J) = change.
        cx, cy, cz = cx - ux, cy - uy, cz - uz
        gain = 2.0 / (lead + sqrt(lead * lead + 2.0 * hypot(cx, cy, cz) / jerk))
        nx, ny, nz = wax + gain * cx, way + gain * cy, waz + gain * cz

        # If that would coast faster than the pace, aim for the pace in the same direction.
        size = hypot(nx, ny, nz)
        reach = lead + 0.5 * size / jerk
        cx, cy, cz = gx + reach * nx, gy + reach * ny, gz + reach * nz
        speed = hypot(cx, cy, cz)
        allowed, easing_time, _ = pace
        if allowed >= top_speed:
            allowed, easing_time = top_speed, 0.0
        if speed > allowed:
            if easing_time and speed > hypot(gx, gy, gz):  # There is no need to brake yet.
                lead += easing_time
            share = allowed / speed
            cx, cy, cz = share * cx - gx, share * cy - gy, share * cz - gz
            size = hypot(cx, cy, cz)
            gain = 2.0 / (lead + sqrt(lead * lead + 2.0 * size / top_jerk))
            nx, ny, nz, size = gain * cx, gain * cy, gain * cz, gain * size

        if size > top_acceleration:
            share = top_acceleration / size
            nx, ny, nz = share * nx, share * ny, share * nz
        cx, cy, cz = nx - ax, ny - ay, nz - az
        size = hypot(cx, cy, cz)
        if size > top_jerk * dt:
            share = top_jerk * dt / size
            nx, ny, nz = ax + share * cx, ay + share * cy, az + share * cz

        step = (
            dt * vx + sixth * (ax + ax + nx),
            dt * vy + sixth * (ay + ay + ny),
            dt * vz + sixth * (az + az + nz),
        )
        vx, vy, vz = gx + half * nx, gy + half * ny, gz + half * nz
        speed = hypot(vx, vy, vz)
        size = hypot(nx, ny, nz)
        reach = 0.5 * size / top_jerk
        # All the above is only a wish. This check is the guarantee; its first line is a bound
        # that spares the rest when far from the speed limit.
        if speed + reach * size + dt * dt * top_jerk + dt * size > top_speed:
            coasting = hypot(vx + reach * nx, vy + reach * ny, vz + reach * nz)
            fastest = max(speed, coasting, hypot(*step) / dt)
            # A limit that was just lowered may be exceeded, but never by more than it already is.
            if fastest > top_speed * (1.0 + 1e-9) and fastest > max(
                hypot(*velocity), _coasting_speed(velocity, acceleration, top_jerk)
            ):
                return _ramp_down(velocity, acceleration, top_jerk, dt)
        return step, (vx, vy, vz), (nx, ny, nz)

    def stopping_distance(self, velocity: Vector, acceleration: Vector, dt: float) -> float:
        """How far it takes to stop along the velocity, if braking waits for one more tick."""
        speed = length(velocity)
        if speed == 0.0:
            return 0.0
        _, top_acceleration, top_jerk = self._limits
        planned = Limits(speed, _ACCELERATION_SHARE * top_acceleration, _JERK_SHARE * top_jerk)
        along = dot(acceleration, velocity) / speed
        ramp = abs(along) / planned.jerk
        coasting = max(speed + 0.5 * along * ramp, 0.0)
        wait = 2.0 * dt + (ramp if along > 0.0 else 0.0) + 0.5 * planned.braking_time(coasting)
        return coasting * wait - along * ramp * ramp / 6.0

    def _unwind(self, velocity: Vector, acceleration: Vector, dt: float) -> Step | None:
        """Shed acceleration at the old jerk limit while the new would let the speed run away."""
        allowed = max(self._limits.velocity, length(velocity))
        if _coasting_speed(velocity, acceleration, self._limits.jerk) > allowed:
            return _ramp_down(velocity, acceleration, self._former_jerk, dt)
        self._former_jerk = 0.0
        return None


def _coasting_speed(velocity: Vector, acceleration: Vector, jerk: float) -> float:
    return length(add_scaled(velocity, acceleration, 0.5 * length(acceleration) / jerk))


def _ramp_down(velocity: Vector, acceleration: Vector, jerk: float, dt: float) -> Step:
    """Take the acceleration towards zero at full jerk, which leaves the coasting velocity as is."""
    ramp = length(acceleration) / jerk
    t = min(ramp, dt)
    shed = t / ramp if ramp else 1.0
    gained = t * (1.0 - 0.5 * shed)
    return (
        add_scaled(
            scale(velocity, dt), acceleration, t * t * (0.5 - shed / 6.0) + gained * (dt - t)
        ),
        add_scaled(velocity, acceleration, gained),
        scale(acceleration, 1.0 - shed),
    )
