"""Calling a function in a process of its own, which can be killed without harm to the caller.

It is a new interpreter, since a fork of a process with threads can inherit a held lock, and on
macOS a fork can crash as soon as it uses the network.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from pipeline.reporting import Report

T = TypeVar("T")

TIDYING_SECONDS = 2


def call_apart(function: Callable[..., T], *arguments: Any, report: Report | None = None) -> T:
    """Return or raise as `function` does. Death by a signal is taken for lack of memory.

    If there is a `report`, the function gets one as its last argument. The process ends with the
    call, even if the caller is killed.
    """
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout  # noqa: PT018
        try:
            _send(child.stdin, (function, arguments, report is not None))
            while "progress" in (message := pickle.load(child.stdout)) and report:
                report(*message["progress"])
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            with suppress(BrokenPipeError):
                child.stdin.close()
            if child.wait() < 0:
                raise MemoryError from None
            raise ChildProcessError(f"A process ended with status {child.returncode}") from None
    if "error" in message:
        raise message["error"]
    return message["result"]


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _answer() -> None:
    # Whatever a library prints goes to standard error, clear of the messages.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)  # so that the function tidies up

    def report(done: int, total: int) -> None:
        with suppress(BrokenPipeError):
            _send(pipe, {"progress": (done, total)})

    try:
        function, arguments, reports = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_caller, daemon=True).start()
        result = function(*arguments, report) if reports else function(*arguments)
        _send(pipe, {"result": result})
    except Exception as error:
        _send(pipe, {"error": error})


def _end_with_caller() -> None:
    os.read(0, 1)  # until the caller's end closes
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(TIDYING_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _answer()
    os._exit(0)  # before `_end_with_caller` can interrupt the shutdown
