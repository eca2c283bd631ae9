"""Staff pages for a study's settings, examples and photos."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from evaluation.models import Item, Study
from evaluation.studies import examples
from evaluation.studies.edits import Edit
from evaluation.studies.forms import ExampleForm
from evaluation.studies.settings import configure_study, labels_of
from evaluation.studies.withdraw import withdraw
from evaluation.studies.wording import own_texts
from evaluation.views.staff.actions import action, author
from evaluation.views.staff.studies import change_status
from evaluation.views.staff.wording import wording
from pipeline.views.errors import errors_shown_on, upload_errors_shown_on
from pipeline.views.kept_files import with_kept_files
from pipeline.views.numbers import number
from pipeline.wording import listed

ONWARD = {name: f"evaluation:{name}" for name in ("preview", "opening", "wording")}


@never_cache  # or Back would bring the page from before the last save
def settings(request: HttpRequest, pk: int) -> HttpResponse:
    """The page is one form, so whichever button is pressed, what was typed is saved first."""
    study = get_object_or_404(Study, pk=pk)
    edit, example = Edit(study), ExampleForm()
    if request.method == "POST":
        edit = save_settings(request, study)
        example = save_example(request, study)  # even if the settings were refused
        if not (edit.form.errors or edit.late or example.errors):
            return follow_button(request, study)
    context = {
        "study": study,
        "edit": edit,
        "example_form": example,
        "examples": study.examples.select_related("image"),
        "editing": request.user.is_superuser and not study.simulated,
        "refused": request.method == "POST",
    }
    status = 400 if request.method == "POST" else 200
    return render(request, "evaluation/staff/settings.html", context, status=status)


def save_settings(request: HttpRequest, study: Study) -> Edit:
    edit = Edit(study, request.POST)
    if edit.form.is_valid():
        with errors_shown_on(edit.form):
            if changed := configure_study(study, edit.changes, author(request)):
                messages.success(request, f"Settings saved: {listed(labels_of(study, changed))}.")
                if "language" in changed and (own := own_texts(study)):
                    messages.warning(request, f"Not translated with the rest: {listed(own)}.")
            elif "save" in request.POST and not edit.late:
                messages.info(request, "You changed no setting.")
    return edit


def save_example(request: HttpRequest, study: Study) -> ExampleForm:
    """Add the example, if one was begun. Gives the form to show next."""
    form = ExampleForm(request.POST, with_kept_files(request))
    if not ("add" in request.POST or {"photo", "caption"} & set(form.changed_data)):
        return ExampleForm()
    if form.is_valid():
        with upload_errors_shown_on(form):
            examples.add_example(study, **form.cleaned_data)
            messages.success(request, "Added the example.")
            return ExampleForm()
    return form


def follow_button(request: HttpRequest, study: Study) -> HttpResponse:
    if "change" in request.POST:
        return change_status(request, study.pk)
    if "remove" in request.POST:
        return remove_example(request, study.pk)
    return redirect(ONWARD.get(request.POST.get("onward", ""), "evaluation:settings"), study.pk)


@action
def remove_example(request: HttpRequest, study: Study) -> None:
    example = request.POST.get("remove", "")
    examples.remove_example(study, number(example))


def photos(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    # By hash, so that whoever withdraws photos cannot tell from the order whose picks they are.
    items = study.items.exclude(role=Item.Role.DEGRADED).order_by("category", "image__sha256")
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
    path("studies/<int:pk>/settings/wording/", wording, name="wording"),
    path("studies/<int:pk>/photos/", photos, name="photos"),
    path("studies/<int:pk>/photos/<int:item>/", mark_photo, name="mark-photo"),
]
