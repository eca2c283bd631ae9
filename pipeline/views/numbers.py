"""Numbers in addresses and in fields that no form checks."""

MOST_DIGITS = 18  # so that it fits the database's integers


def number(text: str) -> int:
    """0 for anything but a whole number."""
    return int(text) if text.isdecimal() and len(text) <= MOST_DIGITS else 0
