"""The back end for one row: Python floats, with the state in its own dataclasses."""

from collections.abc import Callable
from struct import Struct
from typing import Any

from ..rotation._kernels.dialects import FLOATS
from ..rotation._kernels.signature import name_of
from ..rotation._kernels.source import load
from .program import Path, Program

_FLOAT32 = Struct("f")


class _Floats(Program):
    def load(self, path: Path, example: Any) -> Any:
        return self.read(self._attribute(path), example)

    def store(self, path: Path, value: Any) -> None:
        self.write(f"{self._attribute(path)} = {self.spell_all(value)}")

    def spell_all(self, nested: Any) -> str:
        """A tuple that is passed on as it was read is not built again."""
        if isinstance(nested, tuple):
            names = tuple(getattr(part, "name", "") for part in nested)
            if names in self.tuples_read:
                return self.tuples_read[names]
        return super().spell_all(nested)

    def _attribute(self, path: Path) -> str:
        """The expression for a field. A nested dataclass is looked up once and kept."""
        owner = path[:-1]
        if len(owner) == 1:
            return ".".join(path)
        if owner not in self.fields:
            self.fields[owner] = self.assign(self._attribute(owner), is_truth=False, prefix="r")
        return f"{self.fields[owner].name}.{path[-1]}"


def on_floats(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """`function` as flat code, for arguments shaped as `examples`. It gives plain tuples."""
    source = _Floats(FLOATS).source(function, examples)
    pack, unpack = _FLOAT32.pack, _FLOAT32.unpack
    return load(source, name_of(function), to_f32=lambda x: unpack(pack(x))[0])
