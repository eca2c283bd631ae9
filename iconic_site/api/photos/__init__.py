"""The API of `pipeline`: photos, and the methods that pick among them."""

from ninja import Router

from iconic_site.api.photos import boxes, categories, exports, imports, pool, runs, search

router = Router()
for module in (imports, categories, pool, runs, search, exports, boxes):
    router.add_router("", module.router)
