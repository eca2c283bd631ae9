"""Importing boxes that people drew elsewhere, looking at them and undoing that."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from pipeline.boxes.precedence import counting_ids
from pipeline.errors import UserError
from pipeline.imports.box_job import launch_box_import
from pipeline.imports.box_labels import Labels
from pipeline.imports.boxes import set_undone
from pipeline.models import Box, BoxImport, Photo
from pipeline.views.access import admin_only
from pipeline.views.errors import upload_errors_shown_on
from pipeline.views.kept_files import KeptFileField, with_kept_files

IMPORTS_A_PAGE, BOXES_A_PAGE = 20, 60


class ImportForm(forms.Form):
    file = KeptFileField(label="File of boxes", help_text="CSV, TSV, Excel or COCO (.json).")
    subject = forms.ChoiceField(
        label="They are drawn round",
        choices=[(Box.Subject.OBJECT, "Objects"), (Box.Subject.SKY, "Sky")],
    )
    labels = forms.CharField(
        label="Labels that go by another name here",
        required=False,
        max_length=100_000,
        widget=forms.Textarea(attrs={"rows": 2, "placeholder": "puppy=dog"}),
        help_text="LABEL=CATEGORY, one a line. Leave the category out for each photo’s own.",
    )

    def clean_labels(self) -> str:
        try:
            Labels(self.cleaned_data["labels"])
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return str(self.cleaned_data["labels"])


@admin_only
def import_page(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, with_kept_files(request))
    if form.is_valid():
        file, subject, labels = (form.cleaned_data[name] for name in ("file", "subject", "labels"))
        with upload_errors_shown_on(form):
            return redirect(launch_box_import(file, file.name, subject, labels))
    imports = Paginator(BoxImport.objects.order_by("-pk"), IMPORTS_A_PAGE)
    context = {"form": form, "page": imports.get_page(request.GET.get("page"))}
    status = 400 if form.errors else 200
    return render(request, "pipeline/imports/boxes.html", context, status=status)


def box_import(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(BoxImport, pk=pk)
    photo = Photo.objects.filter(image=OuterRef("image")).values("pk")[:1]
    boxes = job.boxes.select_related("image", "category").annotate(photo=Subquery(photo))
    page = Paginator(boxes.order_by("pk"), BOXES_A_PAGE).get_page(request.GET.get("page"))
    context = {"job": job, "page": page, "counting": counting_ids([box.image_id for box in page])}
    return render(request, "pipeline/imports/box_import.html", context)


@require_POST
def undo_import(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(BoxImport, pk=pk)
    try:
        set_undone(job, "restore" not in request.POST)
    except UserError as error:
        messages.error(request, str(error))
    return redirect(job)


urlpatterns = [
    path("models/boxes/", import_page, name="import-boxes"),
    path("models/boxes/<int:pk>/", box_import, name="box-import"),
    path("models/boxes/<int:pk>/undo/", undo_import, name="undo-box-import"),
]
