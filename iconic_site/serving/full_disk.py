"""What visitors see when the site's disk is full."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from evaluation.views.rater.errors import failure
from pipeline.storage import disk


class FullDiskMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not disk.is_full(error):
            return None
        disk.spend_reserve()
        for_raters = failure(request, "disk_full", 507)
        return for_raters or HttpResponse(render_to_string("507.html"), status=507)
