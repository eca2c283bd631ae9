from django import template
from django.db.models import QuerySet
from django.urls import reverse

from pipeline.models import Layout, Photo, Run

register = template.Library()


@register.filter
def is_kept(photo: Photo) -> bool:
    return hasattr(photo, "decision") and not photo.decision.vetoed


@register.filter
def keep_url(photo: Photo) -> str:
    return reverse("pipeline:decide", args=[photo.pk, "release" if is_kept(photo) else "keep"])


@register.filter
def picks_with_decisions(run: Run) -> QuerySet[Layout]:
    return run.picks().select_related("photo__decision")
