from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from iconic_site.deletion.views import is_behind
from iconic_site.models import Move
from iconic_site.moving.launch import launch_merge, launch_move
from pipeline.models import Category
from pipeline.names import LONGEST_CATEGORY
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on
from pipeline.views.numbers import chosen_ids
from pipeline.views.pool import follow_job, place_in_pool, return_to_pool, way_back
from pipeline.wording import counted


class MergeForm(forms.Form):
    into = forms.ModelChoiceField(Category.objects.none(), label="Merge it into", empty_label="")

    def __init__(self, *args: Any, others: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        into: Any = self.fields["into"]
        into.queryset = others


class MoveForm(forms.Form):
    to = forms.CharField(
        label="Move to",
        max_length=LONGEST_CATEGORY,
        help_text="A category, or a name for a new one.",
        widget=forms.TextInput({"list": "categories", "autocomplete": "off", "autofocus": True}),
    )


def others(category: Category) -> Any:
    return Category.objects.filter(is_sample=False).exclude(pk=category.pk)


@admin_only
def merge(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    form = MergeForm(request.POST or None, initial=request.GET.dict(), others=others(category))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(launch_merge(category, form.cleaned_data["into"]))
    context = {"category": category, "form": form}
    status = 400 if form.errors else 200
    return render(request, "iconic_site/moving/merge.html", context, status=status)


@admin_only
def move_photos(request: HttpRequest, pk: int) -> HttpResponse:
    """The address names the photos, so the form can be sent again or opened in another tab."""
    category = get_object_or_404(Category, pk=pk)
    ids = chosen_ids(request.GET)
    form = MoveForm(request.POST or None)
    photos = category.pool().filter(pk__in=ids)
    if form.is_valid() and (first := photos.first()):
        with errors_shown_on(form):
            return follow_job(request, launch_move(category, ids, form.cleaned_data["to"]), first)
    context = {
        "category": category,
        "form": form,
        "photos": photos.select_related("image"),
        "back": place_in_pool(request, pk),
        "others": others(category),
    }
    status = 400 if form.errors else 200
    return render(request, "iconic_site/moving/photos.html", context, status=status)


def move(request: HttpRequest, pk: int) -> HttpResponse:
    job, back = get_object_or_404(Move, pk=pk), way_back(request)
    if back and job.status == Move.Status.DONE:
        moved = counted(len(job.photo_ids), "photo")
        return return_to_pool(request, f"Moved {moved}. {job.outcome}")
    categories = Category.objects.in_bulk([job.source_id, job.target_id])
    context = {
        "job": job,
        "back": back,
        "behind": is_behind(job),
        "source": categories.get(job.source_id),
        "target": categories.get(job.target_id),
    }
    return render(request, "iconic_site/moving/move.html", context)


urlpatterns = [
    path("categories/<int:pk>/merge/", merge, name="merge-category"),
    path("categories/<int:pk>/move/", move_photos, name="move-photos"),
    path("moves/<int:pk>/", move, name="move"),
]
