"""Every page, with what no link of the site would put in its address."""

import re

import pytest
from django.utils.http import urlencode

from tests.iconic_site.test_roles import private, study, urls  # noqa: F401

pytestmark = pytest.mark.django_db

HUGE = "9" * 30
ODD = [HUGE, "9" * 5000, "²"]
NAMES = (
    "like run again category photo pool page twice count changed aspect active attempt model rival "
    "question show q into method without categories"
)


@pytest.fixture
def faults(admin_client):
    admin_client.raise_request_exception = False
    return lambda ask, addresses: [
        one[:120] for one in addresses if getattr(admin_client, ask)(one).status_code >= 500
    ]


@pytest.mark.parametrize("ask", ["get", "post"])
def test_a_huge_number_in_a_path_breaks_no_page(faults, urls, ask):  # noqa: F811
    changed = [
        url[: found.start()] + HUGE + url[found.end() :]
        for url in urls
        for found in re.finditer(r"(?<=/)\d+(?=[/.])", url)
    ]
    assert len(changed) > 100
    assert faults(ask, changed) == []


def test_odd_values_in_a_query_break_no_page(faults, urls):  # noqa: F811
    pages = [url for url in private(urls) if not url.startswith("/admin/")]
    queries = [urlencode(dict.fromkeys(NAMES.split(), value)) for value in ODD]
    assert faults("get", [f"{page}?{query}" for page in pages for query in queries]) == []
