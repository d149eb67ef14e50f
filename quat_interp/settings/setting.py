"""What is known of each setting, and how its value is read."""

from dataclasses import dataclass, field
from typing import Any

from . import values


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
    group: str = ""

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


def row(default: Any, read: values.Reader, unit: str, meaning: str, **more: Any) -> Any:
    """A typed field that carries the rest of its `Setting`."""
    return field(default=default, metadata={"read": read, "unit": unit, "meaning": meaning, **more})
