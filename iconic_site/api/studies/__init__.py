"""Studies of every kind: making and running them, their raters, and their results."""

from ninja import Router

from iconic_site.api.studies import exports, making, raters, running

router = Router(tags=["Studies"])
for part in (making, running, raters, exports):
    router.add_router("", part.router)
