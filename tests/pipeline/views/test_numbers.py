from argparse import ArgumentTypeError

import pytest

from pipeline.management.base import natural
from pipeline.views.numbers import number


@pytest.mark.parametrize("text", ["", "-1", "1.5", "²", "9" * 19])
def test_anything_but_a_number_that_the_database_holds_is_zero(text):
    assert number(text) == 0


def test_whole_numbers_are_read():
    assert (number("9" * 18), natural("0"), natural("1", least=1)) == (10**18 - 1, 0, 1)
    with pytest.raises(ArgumentTypeError, match="1 or more"):
        natural("0", least=1)
