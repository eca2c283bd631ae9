"""The client against a server that fails as networks and proxies do."""

import json
import subprocess
import sys
import threading
import traceback
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from iconic_client import Iconic, IconicError, Unreachable, connection, display, frames
from pipeline.tables.columns import column_lines
from pipeline.tables.read import read_table

TOKEN = "iconic_not-for-showing"


def reply(body=b"{}", status="200 OK", length=True, **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content_Type": "application/json", "Connection": "close", **headers}
    headers = ({"Content_Length": len(body)} if length else {}) | headers
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items()]
    return f"HTTP/1.1 {status}\r\n{''.join(lines)}\r\n".encode() + body


class Handler(BaseHTTPRequestHandler):
    """Gives the server's replies in turn, and the last one from then on."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers))
        replies = self.server.replies
        self.wfile.write(replies.pop(0) if replies[1:] else replies[0])

    do_POST = do_GET


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(connection, "PAUSES", (0, 0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.seen = f"http://127.0.0.1:{server.server_port}", []
        server.replies = [reply()]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.client = Iconic(server.url, token=TOKEN)._connection
        server.seen.clear()
        yield server
        server.shutdown()


def lines_of(columns, rows, notices=()):
    return "".join(column_lines(columns, rows, notices)).encode()


def test_importing_loads_nothing_heavy_and_nothing_of_the_site():
    code = "import sys, iconic_client; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "iconic_client" in loaded
    assert not loaded & {"pandas", "numpy", "PIL", "tqdm", "urllib3", "IPython"}
    assert not loaded & {"django", "pipeline", "evaluation", "iconic_site"}


def test_every_try_carries_the_same_key_and_the_next_request_another(server):
    server.replies = [b"", reply(b"Bad gateway", "502 Bad Gateway"), reply({"id": 1})[:-2]]
    server.replies.append(reply({"id": 1}))
    assert server.client.post("studies", {}) == {"id": 1}
    server.client.post("studies", {})
    *tries, other = [headers["Idempotency-Key"] for _, headers in server.seen]
    assert len(tries) == 4
    assert set(tries) == {tries[0]} != {other}


def test_a_refusal_is_the_sites_sentence_and_is_not_tried_again(server):
    server.replies = [reply({"detail": "Give a name."}, "422 Unprocessable")]
    with pytest.raises(IconicError, match=r"^Give a name\.$") as raised:
        server.client.post("studies", {})
    assert (raised.value.status, len(server.seen)) == (422, 1)


def test_a_redirect_is_not_followed(server):
    server.replies = [reply(status="307 Moved", Location=f"{server.url}/elsewhere"), reply()]
    with pytest.raises(IconicError, match="redirects to"):
        server.client.get("me")
    assert [path for path, _ in server.seen] == ["/api/me"]


@pytest.mark.parametrize(
    ("given", "token", "answer", "said"),
    [
        ("{url}", TOKEN, b"", "no whole answer"),
        ("{url}", TOKEN, reply(b"<html>", Content_Type="text/html"), "not as an Iconic site"),
        ("{url}", TOKEN, reply(b"<html>", "404 Not Found"), "status 404"),
        ("{url}", f"{TOKEN}\nHost: other", b"", "the token alone"),
        ("{url}", None, b"", "needs token="),
        ("ftp://127.0.0.1", TOKEN, b"", "the site's address alone"),
    ],
)
def test_no_failure_shows_the_token_even_among_locals(server, given, token, answer, said):
    server.replies = [answer]
    with pytest.raises(IconicError, match=said) as raised:
        Iconic(given.format(url=server.url), token=token)
    below = raised.tb.tb_next  # this test's own frame holds it
    shown = traceback.TracebackException(raised.type, raised.value, below, capture_locals=True)
    assert TOKEN not in "".join(shown.format())


def test_a_site_elsewhere_is_reached_through_the_users_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.replace("//", "//me:a%40b@"))
    monkeypatch.setenv("no_proxy", "")
    with pytest.warns(UserWarning, match="Without https"):
        Iconic("http://site.invalid", token=TOKEN)
    ((address, headers),) = server.seen
    assert address == "http://site.invalid/api/me"
    assert headers["Proxy-Authorization"] == f"Basic {b64encode(b'me:a@b').decode()}"


def test_the_token_is_in_no_repr_and_no_address(server):
    site = Iconic(server.url, token=TOKEN)
    assert (
        TOKEN not in f"{site!r} {site._repr_html_()} {vars(site._connection)} {server.seen[0][0]}"
    )


@pytest.mark.parametrize("lost", [1, 10, 26, 27, 40])
def test_a_table_cut_short_is_an_error_even_if_http_cannot_tell(server, lost):
    server.replies = [reply(lines_of(["n"], [[n] for n in range(6000)])[:-lost], length=False)]
    with pytest.raises(Unreachable, match="cut short"):
        server.client.table("votes")


def test_a_table_cut_short_once_is_fetched_again(server, capsys):
    whole = lines_of(["n"], [[n] for n in range(6000)], ["Mind this."])
    server.replies = [reply(whole[:20_000], length=False), reply(whole)]
    assert list(server.client.table("votes").n) == list(range(6000))
    assert capsys.readouterr().err == "Mind this.\n"


@pytest.mark.parametrize(
    "cut",
    [
        reply(b"half", Content_Length=8),
        reply(b"4\r\nhalf\r\n", length=False, Transfer_Encoding="chunked"),
    ],
)
def test_a_file_cut_short_leaves_the_old_one(server, tmp_path, cut):
    server.replies = [cut]
    (tmp_path / "votes.csv").write_text("old")
    with pytest.raises(Unreachable, match="cut short"):
        server.client.save("votes", tmp_path / "votes.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_name_that_the_site_offers_stays_in_the_folder(server, tmp_path):
    server.replies = [reply(b"x", Content_Disposition='attachment; filename="../up.csv"')]
    assert server.client.save("votes", tmp_path) == tmp_path / "up.csv"


def test_columns_keep_their_types():
    rows = [
        ["007", 1, 1, 0.5, None, ""],
        ["NA", 2, None, 1, None, "a"],
        ["=x", 3, 3, None, None, ""],
    ]
    frame = frames.read_lines(iter(lines_of("abcdef", rows).splitlines()))
    assert list(frame.a) == ["007", "NA", "=x"]
    assert list(map(str, frame.dtypes[1:5])) == ["int64", "Int64", "float64", "float64"]
    assert frame.isna().sum().tolist() == [0, 0, 1, 1, 3, 2]


def test_a_table_without_rows_keeps_its_columns():
    assert list(frames.read_lines(iter(lines_of("ab", []).splitlines()))) == ["a", "b"]


@given(st.lists(st.text("'=+-@a0,\"é", min_size=1), min_size=1))
@example(["007", "NA", "=x", "'=x"])
def test_the_site_reads_a_frames_text_as_it_is(names):
    frame = pd.DataFrame({"category": names, "file": "a.jpg"})
    rows = read_table(BytesIO(frames.csv_of(frame)), ("category", "file"), name="frame.csv")
    assert [row.text("category") for row in rows] == names


def test_a_named_index_is_sent_and_whole_numbers_stay_whole():
    frame = pd.DataFrame({"id": ["a", "b"], "rank": [7, None]}).set_index("id")
    assert frames.csv_of(frame) == b"id,rank\r\na,7\r\nb,\r\n"


def test_users_text_stays_text_in_a_notebook():
    hostile = '"><script>'
    html = display.facts(hostile, {hostile: hostile, "link": f"https://{hostile}"})
    assert "<script>" not in html + display.figure(b"", "image/png", hostile)
