from typing import Any

from django import template
from django.http import HttpRequest
from django.urls import reverse

register = template.Library()

SECTIONS = {
    "Home": "pipeline:home",
    "Find": "pipeline:find",
    "Runs": "pipeline:runs",
    "Studies": "evaluation:studies",
    "Models": "pipeline:models",
    "Account": "account",
}


@register.filter
def site_links(request: HttpRequest) -> list[dict[str, Any]]:
    """The header's links. The current one is the longest that the page's path starts with."""
    urls = {label: reverse(name) for label, name in SECTIONS.items()}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len)
    return [{"label": label, "url": url, "current": url == current} for label, url in urls.items()]
