"""Importing boxes that people drew elsewhere."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from pipeline.imports.box_job import launch_box_import
from pipeline.models import Box, BoxImport
from pipeline.views.access import admin_only
from pipeline.views.errors import upload_errors_shown_on


class ImportForm(forms.Form):
    file = forms.FileField(label="File of boxes", help_text="CSV, TSV, Excel or COCO (.json).")
    subject = forms.ChoiceField(
        label="They are drawn round",
        choices=[(Box.Subject.OBJECT, "Objects"), (Box.Subject.SKY, "Sky")],
    )


@admin_only
def import_page(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file, subject = form.cleaned_data["file"], form.cleaned_data["subject"]
        with upload_errors_shown_on(form):
            return redirect(launch_box_import(file, file.name, subject))
    context = {"form": form, "recent": BoxImport.objects.order_by("-pk")[:10]}
    status = 400 if form.errors else 200
    return render(request, "pipeline/imports/boxes.html", context, status=status)


def box_import(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(BoxImport, pk=pk)
    return render(request, "pipeline/imports/box_import.html", {"job": job})


urlpatterns = [
    path("models/boxes/", import_page, name="import-boxes"),
    path("models/boxes/<int:pk>/", box_import, name="box-import"),
]
