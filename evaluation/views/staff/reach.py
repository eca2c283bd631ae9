"""Whether a study's link can be reached, and its QR code for a room."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.safestring import SafeString, mark_safe
from django_htmx.http import HttpResponseClientRefresh

from evaluation.models import Recruiting, Study
from pipeline.storage.shared_address import shared_since
from pipeline.views import links
from pipeline.views.access import admin_only
from pipeline.views.reach import check


def qr_code(link: str) -> SafeString:
    import segno

    code = segno.make_qr(link, error="m")
    return mark_safe(code.svg_inline(omitsize=True, light="#fff", svgclass="qr", title="QR code"))


def link_context(study: Study) -> dict[str, object]:
    """A code is no use if a phone cannot reach the link, or the link does not let it in."""
    is_local_only = links.is_local_only()
    has_code = study.recruiting == Recruiting.OPEN and not is_local_only
    return {
        "address": links.for_raters(""),
        "local_only": is_local_only,
        "is_shared": bool(settings.SHARED_PORT),
        "shared_since": shared_since(),
        "qr_code": qr_code(study.link) if has_code else "",
    }


@admin_only
def reach(request: HttpRequest, pk: int) -> HttpResponse:
    """Pages ask for this again and again, and are loaded afresh if their links are out of date."""
    study = get_object_or_404(Study, pk=pk)
    if request.GET.get("address", address := links.for_raters("")) != address:
        return HttpResponseClientRefresh()
    request.META.get("iconic.step_aside", lambda: None)()  # another thread must answer the check
    context = {
        "study": study,
        "reach": None if links.is_local_only() else check(study.link),
        "is_shared": bool(settings.SHARED_PORT),
        "is_plain": address.startswith("http://"),
    }
    return render(request, "evaluation/staff/reach.html", context)


@admin_only
def room(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    context = link_context(study)
    awaits_tunnel = context["is_shared"] and context["local_only"]
    if not (context["qr_code"] or awaits_tunnel):
        return redirect(study)
    return render(request, "evaluation/staff/room.html", {"study": study, **context})


urlpatterns = [
    path("studies/<int:pk>/reach/", reach, name="reach"),
    path("studies/<int:pk>/room/", room, name="room"),
]
