"""Importing boxes that people drew elsewhere."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from pipeline.imports.boxes import import_boxes
from pipeline.models import Box
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on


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
        with errors_shown_on(form):
            messages.success(request, import_boxes(file, file.name, subject))
            return redirect("pipeline:models")
    status = 400 if form.errors else 200
    return render(request, "pipeline/imports/boxes.html", {"form": form}, status=status)


urlpatterns = [path("models/boxes/", import_page, name="import-boxes")]
