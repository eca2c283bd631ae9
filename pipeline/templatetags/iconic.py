"""Tags that every template has."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils.html import format_html, format_html_join

from pipeline.jobs.progress import current_stage, progress
from pipeline.methods import METHODS
from pipeline.models import Image, Job, Run

register = template.Library()

MOMENT = "%Y-%m-%d %H:%M UTC"


@register.inclusion_tag("parts/picture.html")
def picture(image: Image, box: Sequence[float] | None = None, alt: str = "") -> dict[str, Any]:
    """A whole photo in a square, with a box drawn on it if there is one."""
    outline = ""
    if box:
        left, right = box[0] * image.width, box[2] * image.width
        top, bottom = box[1] * image.height, box[3] * image.height
        outline = f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"
    frame = f"0 0 {image.width} {image.height}"
    return {"url": image.small_url, "frame": frame, "outline": outline, "alt": alt}


@register.filter
def colour_bar(shares: Sequence[tuple[str, float]]) -> str:
    """Colours side by side, each as wide as its percentage."""
    edges = list(accumulate((share for _, share in shares), initial=0.0))
    parts = format_html_join(
        "",
        '<rect x="{0}" width="{2}" height="1" fill="{1}"><title>{1}: {2}%</title></rect>',
        ((round(left, 1), *each) for left, each in zip(edges, shares, strict=False)),
    )
    return format_html(
        '<svg class="palette" viewBox="0 0 {} 1" preserveAspectRatio="none">{}</svg>',
        round(edges[-1], 1),
        parts,
    )


@register.inclusion_tag("parts/job.html", takes_context=True)
def job_progress(context: template.Context, job: Job, resumes: bool = True) -> dict[str, Any]:
    """Live bars for a job's stages, with Cancel and Retry. The page reloads when the job ends.

    Without `resumes`, a retry begins again, as it does for a job of one chunk.
    """
    passed_on = {name: context.get(name) for name in ("user", "csrf_token")}
    return {"job": job, "stages": progress(job), "resumes": resumes, **passed_on}


@register.inclusion_tag("parts/job_stage.html")
def job_stage(job: Job) -> dict[str, Any]:
    return {"stage": current_stage(progress(job))}


@register.filter
def moment(when: datetime) -> str:
    return format_html('<time datetime="{}">{}</time>', when.isoformat(), when.strftime(MOMENT))


@register.filter
def ago(when: datetime) -> str:
    parts = when.isoformat(), when.strftime(MOMENT), naturaltime(when)
    return format_html('<time datetime="{}" title="{}">{}</time>', *parts)


@register.filter
def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def is_built_in(run: Run) -> bool:
    return run.method in METHODS
