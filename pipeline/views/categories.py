"""The home page, and a category's own."""

from collections import defaultdict

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from pipeline.categories.naming import NameTaken, edit_category
from pipeline.errors import UserError
from pipeline.methods import METHODS
from pipeline.models import Category, Cluster, Job, KeptOut, Photo, Run
from pipeline.names import LONGEST_CATEGORY
from pipeline.views.access import admin_only

CATEGORIES_A_PAGE = 48
PHOTOS_A_PAGE = 120
COVER_PHOTOS = 3


class CategoryForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_CATEGORY)
    description = forms.CharField(
        required=False, widget=forms.Textarea, help_text="Raters see this under the name."
    )
    group = forms.CharField(
        required=False, max_length=200, help_text="Ranking studies give results per group."
    )


def chosen_ids(sent: QueryDict) -> list[int]:
    """The ids of the photos that were ticked on a page."""
    return [int(text) for text in sent.getlist("photo") if text.isdecimal() and len(text) < 19]


def in_method_order(runs: list[Run]) -> list[Run]:
    places = {name: place for place, name in enumerate(METHODS)}
    return sorted(runs, key=lambda run: (places.get(run.method, len(places)), run.method))


def first_picks(runs: list[Run]) -> dict[int, list[Photo]]:
    """By category, the first picks of the first of these runs on it."""
    foremost = {run.category_id: run for run in reversed(runs)}
    clusters = Cluster.objects.filter(run__in=foremost.values(), rank__lte=COVER_PHOTOS)
    picks = defaultdict(list)
    for cluster in clusters.select_related("photo__image").order_by("rank"):
        if cluster.photo:
            picks[cluster.photo.category_id].append(cluster.photo)
    return picks


def home(request: HttpRequest) -> HttpResponse:
    categories = Category.objects.order_by("is_sample", "name")
    page = Paginator(categories, CATEGORIES_A_PAGE).get_page(request.GET.get("page"))
    latest = Run.objects.done().filter(category__in=list(page)).latest_each().defer("details")
    ordered = in_method_order(list(latest))
    picks, cards = first_picks(ordered), []
    for category in page:
        runs = [run for run in ordered if run.category_id == category.pk]
        cover = picks.get(category.pk) or category.pool().select_related("image")[:COVER_PHOTOS]
        cards.append({"category": category, "runs": runs, "cover": cover})
    active = Job.objects.filter(status__in=Job.ACTIVE).order_by("pk")
    context = {
        "page": page,
        "cards": cards,
        "has_kept_out": KeptOut.objects.exists(),
        "has_runs": bool(ordered),
        "active_count": active.count(),
        "active": [job.specific() for job in active[:3]],
    }
    return render(request, "pipeline/home.html", context)


def category(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    runs = category.runs.defer("details")
    later = Category.objects.filter(is_sample=category.is_sample, name__gt=category.name)
    context = {
        "category": category,
        "following": later.order_by("name").first(),
        "latest": in_method_order(list(runs.done().latest_each())),
        "active_count": runs.filter(status__in=Job.ACTIVE).count(),
        "runs": runs.order_by("-pk")[:10],
        "photos": category.pool().select_related("image")[:24],
    }
    return render(request, "pipeline/category.html", context)


def pool(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    # Paging over ids alone stays inside the index, so the last page is as quick as the first.
    ids = category.pool().values_list("id", flat=True)
    page = Paginator(ids, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    photos = Photo.objects.filter(id__in=list(page)).select_related("image")
    context = {"category": category, "page": page, "photos": photos.order_by("position", "id")}
    context["choosing"] = "choose" in request.GET
    return render(request, "pipeline/pool.html", context)


@admin_only
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    form, namesake = CategoryForm(request.POST or None, initial=model_to_dict(category)), None
    if form.is_valid():
        try:
            edit_category(category, **form.cleaned_data)
        except UserError as error:
            form.add_error("name", str(error))
            namesake = error.holder if isinstance(error, NameTaken) else None
        else:
            messages.success(request, "Saved. Studies that already exist keep their wording.")
            return redirect(category)
    context = {"category": category, "form": form, "namesake": namesake}
    return render(request, "pipeline/category_edit.html", context)


urlpatterns = [
    path("", home, name="home"),
    path("categories/<int:pk>/", category, name="category"),
    path("categories/<int:pk>/pool/", pool, name="pool"),
    path("categories/<int:pk>/edit/", edit, name="edit-category"),
]
