"""“Label it myself” on other pages, and a labeller's progress on their own."""

from django import template

from evaluation.kinds.cleanup.pool import standing
from evaluation.kinds.cleanup.solo.progress import progress_of
from evaluation.kinds.cleanup.solo.start import latest_labelling

register = template.Library()
register.simple_tag(latest_labelling, name="latest_labelling")
register.filter("progress", progress_of)
register.filter("percent", standing.percent)
register.filter("at_least", standing.at_least)
