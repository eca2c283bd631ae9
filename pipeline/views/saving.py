"""Making categories from a list of words, and the page of any job that saves matches."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from pipeline.models import Saving
from pipeline.search.cost import cost_of_looking
from pipeline.search.saving import launch_saving, made_categories, outcomes
from pipeline.search.wanted import one_for_each
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on
from pipeline.views.find_forms import ListForm, PoolsForm

COVER_PHOTOS, MOST_COVERS = 8, 50
MOST_IN_A_LINK = 200  # past that, the launch form ticks every category


@admin_only
def save_each(request: HttpRequest) -> HttpResponse:
    form = ListForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with errors_shown_on(form):
            wanted = one_for_each(form.cleaned_data["names"].splitlines())
            return redirect(launch_saving(form.cleaned_data["category"], wanted, looks_first=True))
    pools = PoolsForm(request.POST or request.GET)
    category = pools.cleaned_data["category"] if pools.is_valid() else None
    cost = cost_of_looking(category)
    context = {"form": form, "category": category, "cost": cost}
    status = 400 if form.errors else 200
    return render(request, "pipeline/search/save_each.html", context, status=status)


def saving(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Saving, pk=pk)
    made = {category.pk: category for category in made_categories(job)}
    rows = []
    for place, (sentence, category_id, doubt) in enumerate(outcomes(job)):
        category, cover = made.get(category_id or 0), None
        if category and place < MOST_COVERS:
            cover = category.pool().select_related("image")[:COVER_PHOTOS]
        rows.append({"sentence": sentence, "doubt": doubt, "category": category, "cover": cover})
    ids = list(made) if len(made) <= MOST_IN_A_LINK else []
    launch = reverse("pipeline:launch", query={"category": ids, "method": "named"})
    context = {"job": job, "rows": rows, "made": made, "launch": launch}
    return render(request, "pipeline/search/saving.html", context)


urlpatterns = [
    path("find/categories/", save_each, name="save-each"),
    path("find/saved/<int:pk>/", saving, name="saving"),
]
