"""Open connections. However many a client holds, there is room for the next visitor's."""

import asyncio
import resource
from collections import OrderedDict
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# Each for one process.
MOST_CONNECTIONS = 4_000
MOST_UNSENT_BYTES = 500_000_000
OTHER_FILES = 500
MOST_HEAD_BYTES = 64_000


class Connection(HttpToolsProtocol):
    most: ClassVar[int] = MOST_CONNECTIONS
    all: ClassVar[OrderedDict["Connection", None]] = OrderedDict()  # the longest silent first
    backed_up: ClassVar[dict["Connection", int]] = {}  # with the bytes that each has yet to take
    head_bytes: int | None = 0  # None while a body arrives

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.all[self] = None
        if len(self.all) > self.most:
            next(each for each in self.all if each.waits_on_client()).drop()

    def waits_on_client(self) -> bool:
        return not self.owes_response() or self.flow.write_paused

    def owes_response(self) -> bool:
        return bool(self.cycle) and not (self.cycle.more_body or self.cycle.response_complete)

    def data_received(self, data: Any) -> None:
        self.all.move_to_end(self)
        if self.head_bytes is not None:
            self.head_bytes += len(data)
        super().data_received(data)
        if (self.head_bytes or 0) > MOST_HEAD_BYTES:
            self.send_400_response("The request's address and headers are too long.")

    def on_message_begin(self) -> None:
        if self.owes_response():  # uvicorn would keep any number of them in memory
            raise ValueError("A request came before the last was answered")
        super().on_message_begin()

    def send_400_response(self, msg: str) -> None:
        """A response that is owed goes instead, and is the last."""
        if self.owes_response():
            self.cycle.keep_alive = False
        elif not self.transport.is_closing():
            super().send_400_response(msg)

    def on_headers_complete(self) -> None:
        self.head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self.head_bytes = 0
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        while sum(self.backed_up.values()) > MOST_UNSENT_BYTES:
            next(iter(self.backed_up)).drop()
        self.backed_up[self] = self.transport.get_write_buffer_size()

    def resume_writing(self) -> None:
        super().resume_writing()
        self.backed_up.pop(self, None)
        self.all.move_to_end(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.forget()

    def drop(self) -> None:
        self.forget()
        self.transport.abort()

    def forget(self) -> None:
        self.all.pop(self, None)
        self.backed_up.pop(self, None)


def make_room_for_connections() -> int:
    """Ask for enough open files, as systems allow only 256 or 1,024 unasked. Give how many fit."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_CONNECTIONS + OTHER_FILES
    files = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, files), most))
    return max(files - OTHER_FILES, files // 2)
