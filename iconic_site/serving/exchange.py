"""One request's body on its way in, and its response on the way out."""

import asyncio
import io
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

from django.conf import settings

from iconic_site.serving.threads import Threads

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

PATIENCE = 120  # seconds, for a client that neither sends nor takes anything
WHOLE_RESPONSE_BYTES = 4_000_000  # more than any static file
PIECE_BYTES = 64_000


class ClientLost(OSError):
    pass


class Exchange(io.RawIOBase):
    """Its coroutines run on the loop, and its other methods in the thread that answers."""

    def __init__(self, receive: Receive, send: Send, threads: Threads) -> None:
        self.loop, self.threads = asyncio.get_running_loop(), threads
        self._receive, self._send = receive, send
        self.arrived = bytearray()
        self.is_sending = True
        self.head: Message | None = None  # of the response, until it has been sent

    async def gather(self, environ: Message) -> None:
        most = settings.SMALL_REQUEST_BYTES
        length = int(environ.get("CONTENT_LENGTH", 0))
        if not length and "HTTP_TRANSFER_ENCODING" not in environ:
            self.is_sending = False
        while self.is_sending and max(length, len(self.arrived)) <= most:
            await self.receive()
        if self.is_sending:
            environ["wsgi.input"] = io.BufferedReader(self, PIECE_BYTES)
        else:
            environ["wsgi.input"] = io.BytesIO(self.arrived)
            environ["CONTENT_LENGTH"] = str(len(self.arrived))

    async def receive(self) -> None:
        async with asyncio.timeout(PATIENCE):
            message = await self._receive()
        if message["type"] == "http.disconnect":
            raise ClientLost
        self.arrived += message["body"]
        self.is_sending = message["more_body"]

    async def send(self, body: bytes, more: bool) -> None:
        if head := self.head:
            self.head = None
            await self._send(head)
        await self._send({"type": "http.response.body", "body": body, "more_body": more})

    async def until_client_leaves(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def refuse(self, status: int, reason: str) -> None:
        self.start_response(str(status), [("Content-Type", "text/plain"), ("Connection", "close")])
        await self.send(reason.encode(), more=False)

    def wait(self, step: Coroutine[Any, Any, None]) -> None:
        self.threads.step_aside()
        try:
            asyncio.run_coroutine_threadsafe(asyncio.wait_for(step, PATIENCE), self.loop).result()
        except OSError as error:  # a timeout is one
            raise ClientLost from error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self.is_sending and not self.arrived:
            self.wait(self.receive())
        count = min(len(buffer), len(self.arrived))
        buffer[:count] = self.arrived[:count]
        del self.arrived[:count]
        return count

    def start_response(self, status: str, headers: Iterable[tuple[str, str]]) -> None:
        encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
        self.head = {"type": "http.response.start", "status": int(status[:3]), "headers": encoded}

    def take(self, response: Any) -> bytes:
        """Send a long response but for its end, and give what is left."""
        length = int(response.get("Content-Length", sys.maxsize))
        if not response.streaming or length <= WHOLE_RESPONSE_BYTES:
            return b"".join(response)
        self.threads.step_aside()
        leaving = asyncio.run_coroutine_threadsafe(self.until_client_leaves(), self.loop)
        piece = bytearray()
        for part in response:
            if leaving.done():
                raise ClientLost
            # The last bytes are kept back, so that the client and we finish together.
            if part and len(piece) >= PIECE_BYTES:
                self.wait(self.send(bytes(piece), more=True))
                piece.clear()
            piece += part
        return bytes(piece)
