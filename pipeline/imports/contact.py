"""How a service can reach the operator. It goes in the User-Agent."""

import re

from django.conf import settings

from pipeline.errors import UserError
from pipeline.models import Import
from pipeline.names import plain_name
from pipeline.sources.services.base import Service

ADDRESS = re.compile(r"[^\s@]@[^\s@]+\.\w|(https?://|www\.)\S+\.\w")


def is_contact(text: str) -> bool:
    """Whether it holds an e-mail or web address, perhaps beside a name."""
    return bool(ADDRESS.search(text))


def checked_contact(given: str, service: Service) -> str:
    contact = plain_name(given or settings.WEB_CONTACT)
    if not is_contact(contact):
        raise UserError(
            f"{service.label} asks for a way to reach you; set ICONIC_CONTACT to your e-mail or "
            "web address, as in ICONIC_CONTACT=ann@example.org."
        )
    return contact


def known_contact() -> str:
    """The one that is set, or else the last that was given."""
    given = Import.objects.exclude(contact="").values_list("contact", flat=True)
    return settings.WEB_CONTACT or given.order_by("pk").last() or ""
