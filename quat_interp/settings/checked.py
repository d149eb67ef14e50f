"""A whole set of checked settings."""

import difflib
from dataclasses import FrozenInstanceError, fields
from typing import Any

from .setting import Setting, SettingError
from .table import GROUPS, Bodies, Checks, Frames, Limits, Modes, Numerics, Output, Paths, Robot

SETTINGS: dict[str, Setting] = {
    field.name: Setting(field.name, field.default, group=group.__doc__ or "", **field.metadata)
    for group in GROUPS
    for field in fields(group)
}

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


class Settings(Output, Modes, Paths, Limits, Robot, Checks, Numerics, Frames, Bodies):
    """A checked value for every setting, as read-only attributes.

    `given` holds the parsed values that were passed in. `delay`, `nlerp_threshold` and
    `parent_frame` stay None when automatic, because their values depend on the targets.
    """

    given: dict[str, Any]

    def __init__(self, **given: Any) -> None:
        given = {key: find_setting(key).parse(value) for key, value in given.items()}
        resolved = {key: setting.default for key, setting in SETTINGS.items()} | given
        automatic = {key: by[resolved["precision"]] for key, by in _BY_PRECISION.items()}
        automatic["tf_rate"] = resolved["rate"]
        resolved |= {key: value for key, value in automatic.items() if resolved[key] is None}
        vars(self).update(resolved, given=given)
        low, high = self.workspace_min, self.workspace_max
        if low and high and any(map(float.__gt__, low, high)):
            raise SettingError(f"workspace_min {low} must not exceed workspace_max {high}")

    def __setattr__(self, key: str, value: Any) -> None:
        raise FrozenInstanceError(f"settings are read-only: call configure({key}={value!r})")

    # The groups' own comparison would see only the first group's fields.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{key}={value!r}' for key, value in self.given.items())})"

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, key) for key in SETTINGS)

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
