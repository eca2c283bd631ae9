"""Sending a comparison's images, to raters and to the staff's preview."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path

from evaluation.crowd import practice, queries
from evaluation.kinds import kind_of
from evaluation.kinds.comparison.viewer.addresses import files_after, files_on
from evaluation.models import Assignment, Item, Study
from evaluation.views.rater.photos import send_and_record, send_photo
from evaluation.views.rater.rendering import find_rater, rater_view
from evaluation.views.staff import preview
from pipeline.storage.photos import DEGRADED, EXACT


@rater_view
def image(request: HttpRequest, token: str, number: int, name: str) -> HttpResponse:
    if page := queries.find_page(token, number):
        item = item_called(name, page, files_on(page))
        if item in page.order:
            send, position = partial(item_image, request, item), page.order.index(item) + 1
            was_unserved = position in (page.unserved or ())
            return send_and_record(send, token, number, position, was_unserved)
        return item_image(request, item)
    if not (before := queries.find_page(token, number - 1)):
        raise Http404
    return item_image(request, item_called(name, before, files_after(before)))


@rater_view
def practice_image(request: HttpRequest, token: str, name: str) -> HttpResponse:
    rater = find_rater(token)
    if not rater.consented:
        raise Http404
    return lesson_image(request, rater.study, rater.get_absolute_url(), name)


def previewed_image(request: HttpRequest, pk: int, number: int, name: str) -> HttpResponse:
    page = preview.pretend(preview.begin(pk)[0], number)
    return item_image(request, item_called(name, page, files_on(page)))


def previewed_practice_image(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    study, home, _ = preview.begin(pk)
    return lesson_image(request, study, home, name)


def item_called(name: str, page: Assignment, files: dict[str, int]) -> int:
    if not kind_of(page.study).exact_images or f"{name}.png" not in files:
        raise Http404
    return files[f"{name}.png"]


def item_image(request: HttpRequest, item: int) -> HttpResponse:
    found = Item.objects.filter(pk=item).exclude(image=None).values_list("image__sha256", "role")
    for sha256, role in found:
        return send_photo(request, sha256, DEGRADED if role == Item.Role.DEGRADED else EXACT)
    raise Http404


def lesson_image(request: HttpRequest, study: Study, home: str, name: str) -> HttpResponse:
    pictures = practice.lesson(study, home, for_practice=True).pictures if study.practice else []
    for picture in pictures:
        if picture.url == f"{home}practice/{name}.png":
            return send_photo(request, picture.sha256, EXACT if picture.good else DEGRADED)
    raise Http404


urlpatterns = [
    path("r/<slug:token>/<int:number>/<slug:name>.png", image),
    path("r/<slug:token>/practice/<slug:name>.png", practice_image),
    path("studies/<int:pk>/preview/<int:number>/<slug:name>.png", previewed_image),
    path("studies/<int:pk>/preview/practice/<slug:name>.png", previewed_practice_image),
]
