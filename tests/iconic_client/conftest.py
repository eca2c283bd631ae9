from io import StringIO
from threading import Lock

import pytest
from django.core.management import call_command
from django.core.signals import request_started

from iconic_client import Iconic
from iconic_site.accounts.tokens import make_token
from tests.support import work_off


@pytest.fixture
def iconic(live_server, admin_user, settings, tmp_path, monkeypatch):
    """An admin's client, in an empty folder.

    Its site runs in this process, and does its waiting jobs before each request.
    """
    monkeypatch.chdir(tmp_path)
    settings.PUBLIC_URL = live_server.url
    one_at_a_time = Lock()

    def work(**_):
        with one_at_a_time:
            work_off()

    request_started.connect(work)
    yield Iconic(live_server.url, token=make_token(admin_user, "tests"))
    request_started.disconnect(work)


@pytest.fixture
def researcher(iconic, django_user_model):
    reader = django_user_model.objects.create_user("reader", is_staff=True)
    return Iconic(iconic.url, token=make_token(reader, "tests"))


@pytest.fixture
def printed_by():
    def run(*command):
        call_command(*map(str, command), stdout=(printed := StringIO()))
        return printed.getvalue().replace("\r\n", "\n")

    return run
