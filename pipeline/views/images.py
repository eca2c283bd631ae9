from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, re_path

from pipeline.models import Image, Photo
from pipeline.sources.entries import web_address
from pipeline.views.copies import send_copy


def image(request: HttpRequest, sha256: str, size: str) -> HttpResponse:
    # Decoding a file that crashed a worker could take the site down with it.
    get_object_or_404(Image.objects.only("pk"), sha256=sha256, fault="")
    response = send_copy(request, sha256, size)
    response.headers.setdefault("Cache-Control", "private, max-age=31536000, immutable")
    return response


def photo(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.select_related("category", "image"), pk=pk)
    layouts = photo.layouts.select_related("run", "cluster").order_by("-run")[:20]
    is_link = bool(web_address(photo.page))
    context = {"photo": photo, "layouts": layouts, "page_is_link": is_link}
    return render(request, "pipeline/photo.html", context)


urlpatterns = [
    re_path(r"^images/(?P<sha256>\w+)/(?P<size>small|large)\.jpg$", image, name="image"),
    path("photos/<int:pk>/", photo, name="photo"),
]
