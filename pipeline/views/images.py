from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, re_path
from django.views.decorators.cache import cache_control

from pipeline.models import Image, Photo
from pipeline.storage.photos import SIDES, display_copy
from pipeline.vision.decode import BadPhoto


@cache_control(private=True, max_age=365 * 24 * 3600, immutable=True)
def image(request: HttpRequest, sha256: str, size: str) -> HttpResponse:
    # Decoding a file that crashed a worker could take the site down with it.
    get_object_or_404(Image.objects.only("pk"), sha256=sha256, fault="")
    try:
        return HttpResponse(display_copy(sha256, size), content_type="image/jpeg")
    except BadPhoto as fault:
        raise Http404(fault) from fault


def photo(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.select_related("category", "image"), pk=pk)
    layouts = photo.layouts.select_related("run", "cluster").order_by("-run")[:20]
    is_link = photo.page.startswith(("https://", "http://"))
    context = {"photo": photo, "layouts": layouts, "page_is_link": is_link}
    return render(request, "pipeline/photo.html", context)


urlpatterns = [
    re_path(rf"^images/(?P<sha256>\w+)/(?P<size>{'|'.join(SIDES)})\.jpg$", image, name="image"),
    path("photos/<int:pk>/", photo, name="photo"),
]
