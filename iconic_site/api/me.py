from importlib.metadata import version
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Router, Schema

from pipeline.views.links import site_address

router = Router(tags=["Account"])


class Me(Schema):
    user: str
    role: Literal["admin", "researcher"]
    site: str = Field(description="The address that the site's links begin with.")
    version: str


@router.get("/me", response=Me)
def get_me(request: HttpRequest) -> Any:
    """Whose token this is."""
    return {
        "user": request.user.get_username(),
        "role": "admin" if request.user.is_superuser else "researcher",
        "site": site_address(),
        "version": version("iconic"),
    }
