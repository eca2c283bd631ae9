from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from pipeline.errors import UserError
from pipeline.imports.upload_jobs import retry_with_encoding
from pipeline.jobs import queue
from pipeline.jobs.progress import progress
from pipeline.models import Job, Run


def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    if not (active := Job.objects.filter(pk=pk, status__in=Job.ACTIVE).first()):
        return HttpResponseClientRefresh()  # it has ended, or has been deleted
    job = active.specific()
    return render(request, "parts/stages.html", {"job": job, "stages": progress(job)})


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk).specific()
    queue.cancel(job)
    return redirect(job)


@require_POST
def cancel_runs(request: HttpRequest) -> HttpResponse:
    queue.cancel_all(Run.objects.filter(status__in=Job.ACTIVE).values_list("pk", flat=True))
    return redirect("pipeline:runs")


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk).specific()
    if encoding := request.POST.get("encoding"):
        try:
            retry_with_encoding(job, encoding)
        except UserError as error:
            messages.error(request, str(error))
    else:
        queue.retry(job)
    return redirect(job)


urlpatterns = [
    path("jobs/<int:pk>/progress/", job_progress, name="progress"),
    path("jobs/<int:pk>/cancel/", cancel, name="cancel"),
    path("jobs/<int:pk>/retry/", retry, name="retry"),
    path("runs/cancel/", cancel_runs, name="cancel-runs"),
]
