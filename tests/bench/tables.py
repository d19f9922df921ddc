"""Prints Markdown tables."""

import math
from collections.abc import Sequence


def cell(value: object) -> str:
    if isinstance(value, float):
        if not math.isfinite(value):
            return "-"
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_header(title: str, header: str) -> None:
    """`header` holds the columns' names, with bars between them."""
    print(f"\n{title}\n\n| {header} |\n|---|{'--:|' * header.count('|')}")


def print_row(row: Sequence[object]) -> None:
    print("| " + " | ".join(map(cell, row)) + " |", flush=True)


def print_table(title: str, header: str, rows: Sequence[Sequence[object]]) -> None:
    print_header(title, header)
    for row in rows:
        print_row(row)
