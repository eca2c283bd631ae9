"""The threads that run Django.

Threads that take turns at the interpreter are much slower together than one alone. So one thread
works through the quick tasks, and another joins in only when the latest task has proved slow.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from queue import Empty, PriorityQueue

from django.db import connections

HEAD_START = 0.01  # seconds, which is enough for any of a rater's pages
Task = Callable[[], None]


class Threads:
    """A steady number of them stay free of clients: one that must wait on a client is replaced."""

    def __init__(self, size: int) -> None:
        self._turns = count()
        self._tasks: PriorityQueue[tuple[bool, int, Task]] = PriorityQueue()
        self._members: set[threading.Thread] = set()
        self._next_in_line = threading.Lock()
        self._latest: threading.Thread | None = None
        self._latest_is_idle = threading.Event()
        self._caught_up = threading.Event()
        self._head_start_ends = 0.0
        for _ in range(size):
            self._add()

    def run(self, task: Task, can_wait: bool) -> None:
        self._caught_up.clear()
        self._tasks.put((can_wait, next(self._turns), task))

    def wait_briefly(self) -> None:
        """Until the tasks are done, or have had a head start."""
        self._caught_up.wait(HEAD_START)

    def step_aside(self) -> None:
        """Let another thread take the calling one's place. This one ends with its task."""
        if threading.current_thread() in self._members:
            self._add()
            self._members.remove(threading.current_thread())

    def _add(self) -> None:
        thread = threading.Thread(target=self._work, daemon=True)
        self._members.add(thread)
        thread.start()

    def _work(self) -> None:
        while threading.current_thread() in self._members:
            self._next_task()()
        connections.close_all()

    def _next_task(self) -> Task:
        if self._latest is threading.current_thread():
            with suppress(Empty):
                return self._take(block=False)
            self._latest_is_idle.set()
            self._caught_up.set()
        with self._next_in_line:
            while (left := self._head_start_ends - time.monotonic()) > 0:
                if self._latest_is_idle.wait(left):
                    break
            return self._take(block=True)

    def _take(self, block: bool) -> Task:
        *_, task = self._tasks.get(block)
        self._latest = threading.current_thread()
        self._latest_is_idle.clear()
        self._head_start_ends = time.monotonic() + HEAD_START
        return task
