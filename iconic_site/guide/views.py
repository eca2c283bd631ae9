"""A page of steps for each goal, and the way to its example."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from evaluation.models import Study
from iconic_site.guide.demos import latest_demo, launch_demo, outcome_of
from iconic_site.guide.goals import GOALS, Goal
from pipeline.jobs.progress import current_stage, progress
from pipeline.models import Category, Job, Run

TEMPLATES = "iconic_site/guide"
MOST_CATEGORIES = 12


def asked_goal(name: str) -> Goal:
    if name not in GOALS:
        raise Http404
    return GOALS[name]


def steps(request: HttpRequest, name: str) -> HttpResponse:
    goal = asked_goal(name)
    pools = Category.objects.filter(pool_size__gt=0)
    own = pools.filter(is_sample=False)
    picked = Run.objects.done().with_picks()
    offered = own if own.exists() else pools
    context = {
        "goal": goal,
        "has_photos": own.exists(),
        "has_picks": picked.filter(category__is_sample=False).exists(),
        "can_judge": picked.exists(),
        "categories": offered[:MOST_CATEGORIES],
        "has_more": offered[MOST_CATEGORIES:].exists(),
    }
    return render(request, f"{TEMPLATES}/{goal.name}.html", context)


@never_cache
def example(request: HttpRequest, name: str) -> HttpResponse:
    """A post prepares it. Then this shows the progress, and at last leads to what was made."""
    goal = asked_goal(name)
    if request.method == "POST":
        launch_demo(goal)
        return redirect("example", name)
    job = latest_demo(goal)
    if "HX-Request" in request.headers and not (job and job.is_active):
        return HttpResponseClientRefresh()
    if outcome := outcome_of(goal):
        note = render_to_string(f"{TEMPLATES}/note.html", {"goal": goal, "job": job}, request)
        messages.info(request, note)
        is_study = isinstance(outcome, Study)
        return redirect("evaluation:results", outcome.pk) if is_study else redirect(outcome)
    if not job or job.status == Job.Status.DONE:
        return redirect("guide", name)
    stages = progress(job)
    context = {
        "goal": goal,
        "job": job,
        "stage": current_stage(stages),
        "share": sum(stage.share for stage in stages) / len(stages),
    }
    return render(request, f"{TEMPLATES}/example.html", context)


urlpatterns = [
    path("guide/<slug:name>/", steps, name="guide"),
    path("guide/<slug:name>/example/", example, name="example"),
]
