"""Printing a benchmark's table."""


def row(*cells):
    print("|", " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells), "|")


def table(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))
