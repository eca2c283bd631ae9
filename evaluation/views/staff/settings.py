"""Staff pages for a study's settings, examples and photos."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.kinds import kind_of
from evaluation.models import Flag, Item, Study
from evaluation.studies import examples
from evaluation.studies.forms import ExampleForm, SettingsForm, cleaned
from evaluation.studies.settings import OPEN_TO_CHANGE, configure_study
from evaluation.studies.withdraw import withdraw
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    form = SettingsForm(
        request.POST if request.method == "POST" else None,
        instance=Study.objects.get(pk=pk),  # a refused form must not alter the page's heading
        kind=kind_of(study),
        only=() if study.is_draft else OPEN_TO_CHANGE,
    )
    if form.is_valid():
        try:
            configure_study(study, form.settings, author(request))
            messages.success(request, "The settings are saved.")
        except UserError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    context = {
        "study": study,
        "form": form,
        "example_form": ExampleForm(auto_id="example_%s"),
        "examples": study.examples.select_related("image"),
        "rules": [Flag(rule).label for rule in study.rules],
    }
    return render(request, "evaluation/staff/settings.html", context)


@action
def add_example(request: HttpRequest, study: Study) -> None:
    form = ExampleForm(request.POST, request.FILES)
    examples.add_example(study, **cleaned(form))


@action
def remove_example(request: HttpRequest, study: Study, example: int) -> None:
    examples.remove_example(study, example)


def photos(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    # By hash, so that whoever withdraws photos cannot tell from the order whose picks they are.
    items = Item.objects.filter(category__study=study).order_by("category", "image__sha256")
    page = Paginator(items.select_related("category", "image"), 240).get_page(
        request.GET.get("page")
    )
    return render(request, "evaluation/staff/photos.html", {"study": study, "page": page})


@action
def mark_photo(request: HttpRequest, study: Study, item: int) -> HttpResponse | None:
    photo = get_object_or_404(Item, pk=item, category__study=study)
    mark = request.POST.get("mark", "")
    examples.set_known_answer(photo, None if mark in ("", "withdrawn") else mark)
    if photo.withdrawn != (mark == "withdrawn"):
        withdraw(photo, not photo.withdrawn, author(request))
    if "HX-Request" in request.headers:
        return render(request, "evaluation/staff/photo.html", {"study": study, "item": photo})
    return None


urlpatterns = [
    path("studies/<int:pk>/settings/", settings, name="settings"),
    path("studies/<int:pk>/examples/", add_example, name="add-example"),
    path("studies/<int:pk>/examples/<int:example>/remove/", remove_example, name="remove-example"),
    path("studies/<int:pk>/photos/", photos, name="photos"),
    path("studies/<int:pk>/photos/<int:item>/", mark_photo, name="mark-photo"),
]
