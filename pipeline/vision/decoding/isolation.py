"""Calling a function in a process of its own, which can be killed without harm to the caller.

It is a new interpreter, since a fork of a process with threads can inherit a held lock.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def call_apart(function: Callable[..., T], *arguments: Any) -> T:
    """Return or raise as `function` does. Death by a signal is taken for lack of memory."""
    command = [sys.executable, "-P", "-m", __name__]
    call = pickle.dumps((function, arguments))
    child = subprocess.run(command, input=call, capture_output=True, check=False)
    if child.returncode < 0:
        raise MemoryError
    if child.returncode:
        raise ChildProcessError(child.stderr.decode(errors="replace"))
    result = pickle.loads(child.stdout)
    if isinstance(result, Exception):
        raise result
    return result


def _answer() -> None:
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        answer = pickle.dumps(function(*arguments))
    except Exception as error:
        answer = pickle.dumps(error)
    sys.stdout.buffer.write(answer)


if __name__ == "__main__":
    _answer()
