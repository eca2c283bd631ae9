"""The API takes a quarter of a second to import, which neither a command nor a visitor should."""

import subprocess
import sys

import pytest

LINK = "import django; django.setup(); from django.urls import reverse; reverse('api-schema')"


@pytest.mark.parametrize(("code", "is_loaded"), [(LINK, False), ("import iconic_site.wsgi", True)])
def test_only_the_web_server_imports_it_and_before_any_request(monkeypatch, code, is_loaded):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "iconic_site.settings")
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    modules = subprocess.check_output(command, text=True).split()
    assert "iconic_site.urls" in modules
    assert ("ninja" in modules, "pydantic" in modules) == (is_loaded, is_loaded)
