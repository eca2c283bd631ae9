"""The gateway under the real event loop, before a few views of the tests' own."""

import hashlib
import json
import re
import socket
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.test import override_settings
from django.urls import path
from hypothesis import given
from hypothesis import strategies as st

from iconic_site.serving import connections, exchange
from iconic_site.serving.connections import Connection
from iconic_site.serving.gateway import Gateway
from iconic_site.serving.server_process import server_for
from tests.drivers.stalling import WAYS, stalled
from tests.support import eventually

THREADS = 2
bodies_read, streams_ended = [], []


def digest(request):
    bodies_read.append("begun")
    body = request.read()
    bodies_read.append(len(body))
    return HttpResponse(hashlib.sha256(body).hexdigest())


def stream(request, parts):
    def generate():
        try:
            for number in range(parts):
                yield b"%09d\n" % number * 1000
            if "fail" in request.GET:
                raise OSError("the disk went away")
        finally:
            streams_ended.append(parts)

    return StreamingHttpResponse(generate())


def seen(request, rest):
    meta = {name: value for name, value in request.META.items() if isinstance(value, str)}
    return JsonResponse({"rest": rest, "query": request.GET.dict(), **meta})


urlpatterns = [
    path("digest", digest),
    path("stream/<int:parts>", stream),
    path("large", lambda request: HttpResponse(bytes(30_000_000))),
    path("seen/<path:rest>", seen),
]


@pytest.fixture(scope="module")
def port():
    with (
        override_settings(ROOT_URLCONF=__name__, MIDDLEWARE=[]),
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        server = server_for(Gateway(WSGIHandler(), THREADS))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        eventually(lambda: server.started)
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


@pytest.fixture(autouse=True)
def _fresh_records():
    yield
    eventually(lambda: not Connection.all)
    bodies_read.clear()
    streams_ended.clear()


def ask(port, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def begin(stack, port, request):
    held = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
    held.sendall(request.replace(b"\n", b" HTTP/1.1\r\nHost: localhost\r\n", 1))
    return held


@given(st.sampled_from([0, 1, 127_999, 128_000, 128_001]) | st.integers(0, 3_000_000))
def test_a_body_of_any_size_arrives_whole(port, size):
    body = (b"0123456789abc" * (size // 13 + 1))[:size]
    assert ask(port, "/digest", body) == (200, hashlib.sha256(body).hexdigest().encode())


def test_a_body_in_chunks_is_read_if_small_and_refused_if_large(port):
    assert ask(port, "/digest", iter([b"a", b"b"]))[1] == hashlib.sha256(b"ab").hexdigest().encode()
    with ExitStack() as stack:
        head = b"POST /digest\nTransfer-Encoding: chunked\r\n\r\n%x\r\n" % 200_000
        assert b" 411 " in begin(stack, port, head + bytes(128_001)).recv(100)


@pytest.mark.parametrize("length", [100, 1_000_000])
def test_a_body_that_is_cut_short_is_never_taken_for_whole(port, length):
    with ExitStack() as stack:
        begin(stack, port, b"POST /digest\nContent-Length: %d\r\n\r\nphoto=1" % length)
        eventually(lambda: Connection.all and (length == 100 or bodies_read))
    eventually(lambda: not Connection.all)
    ask(port, "/digest", b"abc")
    assert [size for size in bodies_read if size != "begun"] == [3]


def test_a_stream_arrives_whole_and_one_that_fails_is_seen_to_be_cut(port):
    expected = b"".join(b"%09d\n" % number * 1000 for number in range(500))
    assert ask(port, "/stream/500") == (200, expected)
    with pytest.raises(IncompleteRead):
        ask(port, "/stream/500?fail")
    assert ask(port, "/stream/1?fail")[0] == 500


def test_head_leaves_a_download_unmade_and_the_connection_free(port):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        for method, address in [("HEAD", "/stream/500"), ("GET", "/seen/x")]:
            connection.request(method, address)
            with connection.getresponse() as response:
                assert (response.status, bool(response.read())) == (200, method == "GET")
    assert not streams_ended


def test_requests_sent_without_waiting_get_one_answer_and_are_not_kept(port):
    with socket.create_connection(("127.0.0.1", port), 30) as client:
        client.sendall(b"GET /seen/x HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500)
        assert re.findall(rb"HTTP/1.1 (\d+)", client.makefile("rb").read()) == [b"200"]


@pytest.mark.parametrize("way", WAYS)
def test_stalled_clients_hold_up_nobody(port, way):
    with stalled(port, "/digest", 10 * THREADS, way):
        assert ask(port, "/seen/x")[0] == 200


def test_slow_downloads_hold_up_nobody_and_end_when_their_clients_leave(port):
    with ExitStack() as stack:
        for _ in range(3 * THREADS):
            begin(stack, port, b"GET /stream/100000000\n\r\n").recv(1)
        assert ask(port, "/seen/x")[0] == 200
    eventually(lambda: len(streams_ended) == 3 * THREADS)


def test_a_client_that_stays_silent_is_given_up(port, monkeypatch):
    monkeypatch.setattr(exchange, "PATIENCE", 0.1)
    with ExitStack() as stack:
        assert b" 408 " in begin(stack, port, b"POST /digest\nContent-Length: 9\r\n\r\n").recv(99)
        begin(stack, port, b"GET /stream/100000000\n\r\n")
        eventually(lambda: streams_ended)


@pytest.mark.parametrize("way", ["nothing sent", "half a head", "no body"])
def test_the_longest_silent_connection_makes_room_for_a_new_one(port, monkeypatch, way):
    monkeypatch.setattr(Connection, "most", 5)
    with stalled(port, "/digest", 20, way):
        assert ask(port, "/seen/x")[0] == 200
        assert len(Connection.all) <= 5


def test_responses_that_nobody_takes_do_not_fill_the_memory(port, monkeypatch):
    monkeypatch.setattr(connections, "MOST_UNSENT_BYTES", 40_000_000)
    with ExitStack() as stack:
        for _ in range(6):
            begin(stack, port, b"GET /large\n\r\n").recv(1)
        assert len(ask(port, "/large")[1]) == 30_000_000
        assert len(Connection.all) <= 3


def test_endless_headers_are_refused(port):
    with ExitStack() as stack:
        assert b" 400 " in begin(stack, port, b"GET /seen/x\nA: " + b"a" * 64_001).recv(100)


def test_the_site_sees_the_sockets_own_facts_and_text_as_it_was_sent(port):
    forged = {"X-Forwarded-For": "203.0.113.9", "X_Forwarded_For": "203.0.113.8", "Host": "a:1"}
    found = json.loads(ask(port, "/seen/%E7%8C%AB%25?q=%C3%A9", **forged)[1])
    assert (found["rest"], found["query"]) == ("猫%", {"q": "é"})
    assert (found["REMOTE_ADDR"], found["SERVER_PORT"]) == ("127.0.0.1", str(port))
    assert found["HTTP_X_FORWARDED_FOR"] == "203.0.113.9"
