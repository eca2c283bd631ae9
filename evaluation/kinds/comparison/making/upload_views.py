"""Making a comparison in the browser: one form, then a summary to confirm."""

from typing import ClassVar

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from evaluation.kinds import Kind
from evaluation.kinds.comparison.making.upload_job import confirm, launch_reading
from evaluation.models import MaterialUpload
from evaluation.views.staff.actions import author
from evaluation.views.staff.making import ESSENTIALS, essentials_form
from pipeline.errors import UserError
from pipeline.jobs import scratch
from pipeline.views.errors import upload_errors_shown_on
from pipeline.views.kept_files import SentFiles, files_in_words
from pipeline.views.numbers import number


class SentMaterial(SentFiles):
    TOKENS: ClassVar = {**SentFiles.TOKENS, "prompts": "prompts_token"}

    prompts_token = forms.RegexField(f"^{scratch.TOKEN}$", required=False)

    def clean_prompts_token(self) -> str:
        token = self.cleaned_data["prompts_token"]
        return token if files_in_words(token) else ""


def upload_page(request: HttpRequest, kind: Kind) -> HttpResponse:
    """`?again=` fills the form in as it was for that job."""
    assert kind.files_form
    earlier = MaterialUpload.objects.filter(pk=number(request.GET.get("again", ""))).first()
    data = request.POST if request.method == "POST" else earlier.posted if earlier else None
    settings = essentials_form(data, kind)
    material, sent = kind.files_form(data), {}
    valid = all([settings.is_valid(), material.is_valid()])
    with upload_errors_shown_on(material):
        sent = SentMaterial(data, request.FILES).keep() if data else {}
        if request.method == "POST" and not (sent["token"] and sent["batches"]):
            raise UserError("No images came with the form; drop or choose some.")
        if request.method == "POST" and valid:
            typed = {
                n: request.POST[n] for n in (*ESSENTIALS, *material.fields) if n in request.POST
            }
            job = MaterialUpload(
                token=sent["token"],
                study_kind=kind.name,
                posted=typed | sent,
                settings=settings.settings,
                author=author(request),
            )
            return redirect(launch_reading(job))
    context = {
        "kind": kind,
        "settings": settings,
        "material": material,
        "sent": sent,
        "kept": files_in_words(sent.get("token"), sent.get("batches")),
        "kept_prompts": files_in_words(sent.get("prompts_token")),
        "token": scratch.new_token(),
    }
    return render(request, "evaluation/kinds/comparison/upload.html", context)


def summary_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(MaterialUpload, pk=pk)
    if job.study:
        return redirect(job.study)
    return render(request, "evaluation/kinds/comparison/summary.html", {"job": job})


@require_POST
def confirmation(request: HttpRequest, pk: int) -> HttpResponse:
    confirm(job := get_object_or_404(MaterialUpload, pk=pk))
    return redirect(job)


urlpatterns = [
    path("studies/uploads/<int:pk>/", summary_page, name="material"),
    path("studies/uploads/<int:pk>/confirm/", confirmation, name="confirm-material"),
]
