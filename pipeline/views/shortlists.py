"""The buttons of a shortlist. Each returns to the page that it is on."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, re_path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from pipeline.errors import UserError
from pipeline.models import Category, Photo
from pipeline.shortlists import editing
from pipeline.views.numbers import number

ACTIONS: dict[str, Callable[[Photo], None]] = {
    "keep": editing.keep,
    "release": editing.release,
    "veto": editing.veto,
    "unveto": editing.take_back_veto,
}


@require_POST
def decide(request: HttpRequest, pk: str, action: str) -> HttpResponse:
    try:
        if not (photo := Photo.objects.filter(pk=int(pk)).first()):
            raise UserError(editing.GONE)
        if action == "move":
            editing.move(photo, number(request.POST.get("place", "")) - 1)
        else:
            ACTIONS[action](photo)
    except UserError as error:
        return refused(request, error)
    back = way_back(request, photo.category.get_absolute_url())
    if "HX-Request" in request.headers and "alone" in request.POST:
        context = {"photo": photo, "back": back.partition("#")[0], "settling": True}
        return render(request, "pipeline/shortlists/keep.html", context)
    return redirect(back)


@require_POST
def resize(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        editing.resize(Category(pk=pk), number(request.POST.get("size", "")))
    except UserError as error:
        return refused(request, error)
    return redirect(reverse("pipeline:category", args=[pk], fragment="shortlist"))


def way_back(request: HttpRequest, default: str) -> str:
    address = request.POST.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours else default


def refused(request: HttpRequest, error: UserError) -> HttpResponse:
    """The page was out of date, so all of it is shown afresh, from the sentence at its top."""
    messages.error(request, str(error))
    back = way_back(request, reverse("pipeline:home")).partition("#")[0]
    return HttpResponseClientRedirect(back) if "HX-Request" in request.headers else redirect(back)


urlpatterns = [
    re_path(
        rf"^photos/(?P<pk>[0-9]{{1,18}})/shortlist/(?P<action>move|{'|'.join(ACTIONS)})/$",
        decide,
        name="decide",
    ),
    path("categories/<int:pk>/shortlist/size/", resize, name="resize-shortlist"),
]
