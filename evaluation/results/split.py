"""How a user wants a dataset divided."""

import re
from typing import NamedTuple

from pipeline.errors import UserError

SIDES = ("train", "validation", "test")
SHARE = re.compile(r"([0-9]{1,3}(\.[0-9]{0,4})?|\.[0-9]{1,4})%?")
LARGEST_SEED = 999_999_999


class Split(NamedTuple):
    shares: tuple[float, ...] = (80, 10, 10)  # percentages, one for each of SIDES
    seed: int = 0

    @property
    def written(self) -> str:
        """The shares, as `read_split` takes them."""
        return "/".join(f"{share:g}" for share in self.shares)

    def __str__(self) -> str:
        return f"{self.written}, seed {self.seed}"


def read_split(shares: str, seed: str = "") -> Split | None:
    """From what was typed, such as “80/10/10” or “0.8, 0.2”. Blank shares ask for no split."""
    if not shares.strip():
        return None
    words = re.split(r"\s*[/,:\s]\s*", shares.strip())
    numbers = [float(word.rstrip("%")) for word in words if SHARE.fullmatch(word)]
    if abs(sum(numbers) - 1) < 1e-6:
        numbers = [100 * number for number in numbers]
    if not len(numbers) == len(words) <= len(SIDES) or abs(sum(numbers) - 100) > 1e-6:
        raise UserError(
            "Give the shares of train, validation and test so that they add up to 100, "
            "as in 80/10/10."
        )
    if not numbers[0]:
        raise UserError("Give train, the first of the shares, more than 0.")
    if not re.fullmatch("[0-9]{0,9}", seed := seed.strip()):
        raise UserError(f"The seed must be a whole number from 0 to {LARGEST_SEED:,}.")
    numbers += [0] * (len(SIDES) - len(numbers))
    return Split(tuple(round(number, 4) for number in numbers), int(seed or 0))


def split_of_options(shares: str | None, seed: str | int | None) -> Split | None:
    """A form always sends a seed. A command or a program that gives one must mean to split."""
    if seed is not None and not shares:
        raise UserError("A seed is for a split; give the split too, such as 80/10/10.")
    return read_split(shares or "", str(seed or ""))
