"""The Markdown tables that every benchmark prints and docs/benchmarks.md holds."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print one table. Floats get three significant digits; None is a cell that was not run."""
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    print(f"\n### {title}\n")
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "-" if value is None else str(value)
