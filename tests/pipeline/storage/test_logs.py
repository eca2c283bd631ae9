import logging
import socket
from urllib.parse import urlsplit

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from pipeline.storage import logs
from pipeline.storage.logs import redact


@pytest.mark.parametrize(
    "line",
    [
        "Internal Server Error: /r/SECRET/3/",
        "Forbidden (CSRF cookie not set.): /login/SECRET/",
        "Error handling request /join/SECRET/?PROLIFIC_PID=SECRET&x=1",
        "redis://:SECRET@queue:6379/0 refused",
        "postgres://iconic:p@SECRET@database/iconic",
        "DETAIL:  Key (token)=(SECRET) already exists.",
    ],
)
def test_secrets_are_hidden(line):
    assert "SECRET" not in redact(line)


@given(st.ip_addresses(), st.sampled_from(["ip={}: bad", "'[{}]:80'", "from {}.", "{}"]))
def test_addresses_are_hidden(address, line):
    assert redact(line.format(address)) == line.format(logs.HIDDEN)


def test_times_places_and_versions_are_left_alone():
    line = '2027-01-02 14:48:37,818 File "/srv/stages.py", line 7: Job 3 (full), Django 5.2.20'
    assert redact(line) == line


def test_log_is_bounded_and_keeps_its_latest_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LARGEST_BYTES", 1000)
    handler = logs.Handler(tmp_path / "log")
    for number in range(500):
        handler.emit(logging.makeLogRecord({"msg": f"line {number}"}))
    handler.close()
    lines = ((tmp_path / "log.1").read_text() + (tmp_path / "log").read_text()).splitlines()
    assert 20 < len(lines) < 50
    assert [int(line.split()[-1]) for line in lines] == [*range(500 - len(lines), 500)]


def test_served_site_logs_no_visitors_address_or_token(commands):
    commands.serve("--workers", 0)
    with socket.create_connection(("127.0.0.1", urlsplit(commands.url).port)) as visitor:
        visitor.sendall(b"nonsense\r\n\r\n")
        assert b" 400 " in visitor.recv(100)
    requests.post(commands.login_link)
    requests.get(commands.url, headers={"Host": "203.0.113.9"})
    commands.stop()
    log = (commands.folder / "iconic.log").read_text()
    assert f"Invalid HTTP_HOST header: '{logs.HIDDEN}'" in log
    assert "CSRF" in log
    assert "127.0.0.1" not in log
    assert "203.0.113.9" not in log
    assert commands.login_link.split("/")[-2] not in log
