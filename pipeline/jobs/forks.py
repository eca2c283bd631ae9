"""A child that is a copy of its command, and so need not load again what that has loaded."""

import gc
import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from django.conf import settings
from django.db import connections

from pipeline.storage.photos import is_on_disk

STOPS = (signal.SIGINT, signal.SIGTERM)


def can_fork(environment: Mapping[str, str]) -> bool:
    """Whether a copy of this process would work as well as a new interpreter."""
    return (
        sys.platform == "linux"  # on macOS, the system's libraries may not survive it
        and len(list(Path("/proc/self/task").iterdir())) == 1  # another thread could hold a lock
        and is_on_disk()  # a bucket's connections would be shared
        and environment.get("DJANGO_SETTINGS_MODULE") == settings.SETTINGS_MODULE
    )


class Fork:
    """Calls a function in a copy of this process, and is handled as a `Popen` is."""

    def __init__(
        self, function: Callable[[], None], env: Mapping[str, str], output: int, process_group: int
    ) -> None:
        def become_child() -> None:
            os.setpgid(0, process_group)
            for stream, file in enumerate([os.open(os.devnull, os.O_RDONLY), output, output]):
                os.dup2(file, stream)
            os.environ.update(env)  # noqa: TID251 (handed on, not read)
            for number in STOPS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
            function()

        connections.close_all()
        sys.stdout.flush()
        gc.freeze()  # or a collection would copy every page that the two share
        self.returncode: int | None = None
        # Until the copy has its own handlers, a Ctrl-C would unwind the command there too.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
        try:
            self.pid = os.fork() or exit_after(become_child)
            os.setpgid(self.pid, process_group)  # in both, since either may run first
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def poll(self) -> int | None:
        if self.returncode is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self.returncode = os.waitstatus_to_exitcode(status) if ended else None
        return self.returncode

    def terminate(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGTERM)

    def wait(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(str(self.pid), timeout)
            time.sleep(0.005)


def exit_after(function: Callable[[], None]) -> NoReturn:
    """Whatever happens, a copy must not go on with its command, nor tidy up after it."""
    try:
        function()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
