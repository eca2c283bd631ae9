"""Parts of a results page, for any kind of study."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from evaluation.exports import catalog
from evaluation.exports.downloads import on_offer
from evaluation.models import Arm
from evaluation.results import Chart, File, Results, Table
from evaluation.results.description import stopping_rule
from evaluation.results.drawing import colour
from evaluation.results.figures import in_words, p_in_words, points, rounded
from evaluation.stats.intervals import Estimate
from pipeline.wording import counted, listed

ORDER = (Table, Chart, File)

register = template.Library()
register.filter("points", points)
register.filter("stopping_rule", stopping_rule)
register.filter("in_words", in_words)
register.filter("rounded", rounded)
register.filter("p_value", p_in_words)


@register.filter
def interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return str(estimate.caveat)
    caveat = f", {estimate.caveat}" if estimate.caveat else ""
    return f"{points(estimate.low)} to {points(estimate.high)}{caveat}"


@register.filter
def ends(estimate: Estimate) -> str:
    """A score's interval, for a table that gives any caveat once, below it."""
    if estimate.low is None or estimate.high is None:
        return "–"
    return f"{rounded(estimate.low)} to {rounded(estimate.high)}"


@register.filter
def plain(figure: float, results: Any) -> str:
    """A model's win rate or plain mean, as its kind writes it."""
    return str(results.plain_in_words(figure))


@register.filter
def swatch(arm: Arm) -> str:
    """A method's name behind its colour."""
    return format_html(
        '<span class="method"><svg viewBox="0 0 6 6" aria-hidden="true">'
        '<rect width="6" height="6" rx="1" fill="{}"/></svg>{}</span>',
        colour(arm),
        arm.label,
    )


@register.simple_tag
def export_url(results: Results, name: str, format: str) -> str:
    path = reverse("evaluation:export", args=[results.study.pk, name, format])
    return f"{path}?everyone=1" if results.everyone else path


@register.inclusion_tag("evaluation/results/export_link.html", takes_context=True)
def export_link(
    context: template.Context,
    results: Results,
    name: str,
    format: str,
    label: str = "",
    style: str = "",
) -> dict[str, Any]:
    """A link to a file or, if that is large, a button that has a job write it."""
    return {
        "file": catalog.export(results, name, format),
        "url": export_url(results, name, format),
        "label": label,
        "style": style,
        "csrf_token": context.get("csrf_token"),
    }


@register.inclusion_tag("evaluation/results/chart.html")
def chart(results: Results, name: str) -> dict[str, Any]:
    """The browser fetches the drawing afterwards, so the page never waits for Matplotlib."""
    url = export_url(results, name, "svg")
    narrow_url = f"{url}{'&' if '?' in url else '?'}narrow"
    output = catalog.export(results, name).output
    return {"results": results, "chart": output, "url": url, "narrow_url": narrow_url}


@register.filter
def pages_to_come(results: Results) -> int:
    """What closing now would save: the pages that are neither answered nor in hand."""
    study = results.study
    return max(0, study.pages_planned() - study.answers().count() - study.pages_in_hand().count())


@register.inclusion_tag("evaluation/results/exclusions.html")
def exclusions(results: Results) -> dict[str, Any]:
    study = results.study
    counts = {
        "excluded rater": study.raters.filter(excluded=True).count(),
        "replaced dropout": study.replaced_raters().count(),
    }
    left_out = [counted(count, noun) for noun, count in counts.items() if count]
    return {"results": results, "left_out": listed(left_out)}


@register.inclusion_tag("evaluation/results/downloads.html", takes_context=True)
def downloads(
    context: template.Context, results: Results, offer_dataset: bool = False
) -> dict[str, Any]:
    outputs = sorted(catalog.outputs(results.study), key=lambda each: ORDER.index(type(each)))
    return {
        "results": results,
        "outputs": outputs,
        "lacks_boxes": context.get("lacks_boxes"),
        "prepared": on_offer(results.study),
        "csrf_token": context.get("csrf_token"),
        "description": catalog.describe(results),
        "offer_dataset": offer_dataset and not results.study.imported,
    }
