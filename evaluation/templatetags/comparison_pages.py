"""Parts of a comparison's page. Every rater gets the same ones, so each is rendered once."""

from functools import cache

from django import template
from django.template.loader import render_to_string

from evaluation.kinds.comparison.choices import Design
from evaluation.languages import cached_for_each_wording, say
from evaluation.models import Study

register = template.Library()


@register.simple_tag
def viewer_assets() -> str:
    return assets()


@register.simple_tag
def viewer_tools(second: str, reference: str, instructions: str) -> str:
    return tools(bool(second), bool(reference), instructions)


@cache
def assets() -> str:
    return render_to_string("evaluation/kinds/comparison/assets.html")


@cached_for_each_wording
def tools(is_pair: bool, has_reference: bool, instructions: str) -> str:
    context = {"is_pair": is_pair, "has_reference": has_reference, "instructions": instructions}
    context["the_prompt"] = say("the_prompt")
    return render_to_string("evaluation/kinds/comparison/tools.html", context)


@register.filter
def design(study: Study) -> str:
    chosen = Design(study.options["design"])
    return f"“{study.options['ours']}” against each" if chosen == Design.OURS else chosen.label
