"""The one table of settings: ROS parameters, launch arguments, flags and `Smoother` keywords."""

import difflib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import values
from .values import flag, name, names, number, one_of, whole_number


class SettingError(ValueError):
    """A setting is unknown or its value is not allowed. The message names the setting."""


@dataclass(frozen=True)
class Setting:
    """One row of the table.

    A default of None is written as `unset_word` ("auto" or "none") where None cannot be.
    `engine` settings are also keywords of `Smoother`; `live` ones may change while moving.
    """

    name: str
    default: Any
    read: values.Reader
    unit: str
    meaning: str
    engine: bool = True
    live: bool = True
    unset_word: str = "auto"

    @property
    def shown_default(self) -> str:
        """The default as a user would type it."""
        if self.default is None:
            return self.unset_word
        return f"{self.default:g}" if isinstance(self.default, float) else str(self.default).lower()

    def parse(self, value: Any) -> Any:
        """Return `value` (text, a number or a list) in its working type, or raise SettingError."""
        may_be_unset = self.default is None
        word = value.strip().lower() if isinstance(value, str) else "" if value is None else None
        if may_be_unset and word in ("", self.unset_word):
            return None
        try:
            return self.read(value)
        except ValueError as rule:
            otherwise = f", or {self.unset_word}" if may_be_unset else ""
            raise SettingError(f"{self.name} must be {rule}{otherwise}, got {value!r}") from None


_LIMIT = number(1e-6, 1e9)
_SECONDS = number(0, 3600)

# fmt: off
_TABLE = (
    Setting("rate", 100.0, number(0.1, 20000), "Hz", "Output rate"),
    Setting("tf_rate", None, number(0, 20000), "Hz",
            "Rate of /tf, by default `rate`. Lower spares every listener; 0 turns tf off",
            engine=False),
    Setting("mode", "slerp", one_of("slerp", "predict", "timed"), "",
            "slerp: never pass the newest target; predict: least lag; timed: honour stamps"),
    Setting("duration", 0.0, _SECONDS, "s",
            "slerp: length of a segment. 0: a stream's own interval, and a lone target as fast"
            " as the limits allow"),
    Setting("easing", "linear", one_of("linear", "smoothstep", "min_jerk"), "",
            "slerp: pace along a segment: linear, smoothstep or min_jerk"),
    Setting("delay", None, _SECONDS, "s",
            "timed: how late to play. auto: enough for a stream's interval and lateness,"
            " 0 for a path"),
    Setting("timeout", 0.5, number(0.001, 3600), "s",
            "Silence after which a stream has stopped: finish the move, hold, report stale"),
    Setting("limits", True, flag, "",
            "Keep speed, acceleration and jerk within their limits. false: the bare reference",
            live=False),
    Setting("max_angular_velocity", 2.5, _LIMIT, "rad/s", "Limit on angular speed"),
    Setting("max_angular_acceleration", 17.0, _LIMIT, "rad/s^2", "Limit on angular acceleration"),
    Setting("max_angular_jerk", 500.0, _LIMIT, "rad/s^3", "Limit on angular jerk"),
    Setting("max_linear_velocity", 1.5, _LIMIT, "m/s", "Limit on linear speed"),
    Setting("max_linear_acceleration", 9.0, _LIMIT, "m/s^2", "Limit on linear acceleration"),
    Setting("max_linear_jerk", 250.0, _LIMIT, "m/s^3", "Limit on linear jerk"),
    Setting("start_orientation", None, values.orientation, "x y z w",
            "Orientation the first move starts from. none: the first target's",
            live=False, unset_word="none"),
    Setting("start_position", None, values.position, "m",
            "Position the first move starts from. none: the first target's",
            live=False, unset_word="none"),
    Setting("start_frame", None, name, "",
            "tf frame whose pose the first move starts from; nothing is published until it is"
            " known", engine=False, unset_word="none"),
    Setting("keep_level", False, flag, "",
            "Hold roll at zero and move yaw and pitch evenly, for cameras and gimbals",
            live=False),
    Setting("reject_outliers", False, flag, "",
            "Refuse a target that leaps from its stream, unless it persists for three targets"),
    Setting("outlier_angle", 0.35, number(1e-6, 4), "rad",
            "Turn away from the stream's course that counts as a leap"),
    Setting("outlier_distance", 0.2, _LIMIT, "m",
            "Distance from the stream's course that counts as a leap"),
    Setting("input_norm_tolerance", 0.1, number(1e-12, 0.9), "",
            "A target this close to unit length is normalised; any other is refused"),
    Setting("max_target_distance", 1000.0, _LIMIT, "m",
            "Distance from the output beyond which a target is refused as garbage"),
    Setting("precision", "float64", one_of("float64", "float32"), "",
            "Float type the interpolation runs in: float64 or float32"),
    Setting("nlerp_threshold", None, number(0, 1), "",
            "Dot product above which NLERP stands in for SLERP. auto costs no accuracy;"
            " 0.9995 is the textbook's"),
    Setting("renormalize_period", None, whole_number(0, 10**9), "ticks",
            "Renormalise the carried orientation this often; 0: never."
            " auto: 100, or 10 in float32"),
    Setting("renormalize_tolerance", None, number(0, 1e-3), "",
            "Also renormalise whenever the norm strays this far. auto: 1e-14, or 3e-7 in float32"),
    Setting("tf2_check_period", 1.0, _SECONDS, "s",
            "Time between cross-checks against tf2; 0 turns them off", engine=False),
    Setting("tf2_check_tolerance", None, number(0, 4), "rad",
            "Disagreement with tf2 that is allowed. auto: 1e-6, or 3e-6 in float32", engine=False),
    Setting("parent_frame", None, name, "",
            "Frame of the output. auto: the first target's frame, else world",
            engine=False, live=False),
    Setting("child_frame", "smoothed", name, "", "Name of the output's frame in tf",
            engine=False, live=False),
    Setting("target_reliability", "auto", one_of("auto", "reliable", "best_effort"), "",
            "QoS of the inputs: auto (reliable where the publisher is), reliable or best_effort",
            engine=False, live=False),
    Setting("target_durability", "volatile", one_of("volatile", "transient_local"), "",
            "QoS of the inputs: volatile, or transient_local to receive a latched goal",
            engine=False, live=False),
    Setting("body_frames", None, names, "",
            "target_tf: child frames to smooth, as names or patterns like marker_*",
            engine=False, unset_word="all"),
    Setting("body_suffix", "_smoothed", name, "",
            "target_tf: added to each child frame's name in the output", engine=False, live=False),
    Setting("body_timeout", 5.0, number(0.001, 1e6), "s",
            "target_tf: silence after which a frame is dropped, once it is at rest", engine=False),
    Setting("max_bodies", 1000, whole_number(1, 100_000), "",
            "target_tf: number of frames past which new ones are refused", engine=False),
)
# fmt: on

SETTINGS: dict[str, Setting] = {setting.name: setting for setting in _TABLE}

_BY_PRECISION: dict[str, dict[str, float]] = {
    "renormalize_period": {"float64": 100, "float32": 10},
    "renormalize_tolerance": {"float64": 1e-14, "float32": 3e-7},
    "tf2_check_tolerance": {"float64": 1e-6, "float32": 3e-6},
}


def find_setting(key: str) -> Setting:
    """Return the setting called `key`, or raise SettingError suggesting the nearest name."""
    if key not in SETTINGS:
        nearest = difflib.get_close_matches(str(key), SETTINGS, n=1)
        hint = f"; did you mean {nearest[0]}?" if nearest else ""
        raise SettingError(f"unknown setting {key!r}{hint}")
    return SETTINGS[key]


class Settings:
    """A checked value for every setting, as attributes. Treat it as read-only.

    `given` holds the parsed values that were passed in. `delay`, `nlerp_threshold` and
    `parent_frame` stay None when automatic, because their values depend on the targets.
    """

    def __init__(self, **given: Any) -> None:
        self.given = {key: find_setting(key).parse(value) for key, value in given.items()}
        resolved = {key: setting.default for key, setting in SETTINGS.items()} | self.given
        automatic = {key: by[resolved["precision"]] for key, by in _BY_PRECISION.items()}
        automatic["tf_rate"] = resolved["rate"]
        resolved |= {key: value for key, value in automatic.items() if resolved[key] is None}
        for key, value in resolved.items():
            setattr(self, key, value)

    def changed(self, **changes: Any) -> "Settings":
        """A copy with `changes` applied and the automatic values worked out again."""
        return Settings(**(self.given | changes)) if changes else self

    def check_live_change(self, new: "Settings") -> None:
        """Raise SettingError if `new` differs in a setting that cannot change while running."""
        for key, setting in SETTINGS.items():
            if not setting.live and getattr(new, key) != getattr(self, key):
                raise SettingError(f"{key} cannot be changed while running")

    def engine_keywords(self) -> dict[str, Any]:
        """The given values that `Smoother` takes."""
        return {key: value for key, value in self.given.items() if SETTINGS[key].engine}

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...
