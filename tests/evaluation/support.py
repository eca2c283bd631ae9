"""A small study, and a rater who uses its pages as a browser without scripts would."""

import re
from collections import Counter
from datetime import timedelta
from html import unescape
from urllib.parse import urlsplit

from django.db.models import F
from django.test import Client

from evaluation.crowd import assignments, recruiting, slots
from evaluation.kinds import kind_of
from evaluation.models import Assignment, Rater, Task
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from tests.support import make_category, make_run

NAMES = ("balloon", "sailboat", "tulip")
PHOTOS = 6


def run_two_methods(names=NAMES):
    """In each category `alpha` picks photos 0 to 3 and `omega` 3 to 5, so they share one."""
    categories = [make_category(name, PHOTOS) for name in names]
    for category in categories:
        photos = list(category.pool())
        make_run(category, "alpha", photos[:4])
        make_run(category, "omega", photos[3:])
    return categories


def launch(name="Pilot", **settings):
    study = create_from_options(name, **settings)
    lifecycle.open_study(study)
    return study


def results_of(study, **options):
    return kind_of(study).results(study, **options)


def claim(study):
    """A new rater's first assignment, without going through the pages."""
    return assignments.resume(recruiting.enrol(study, "open", ""))


def answer_all(study, answer=(1, 0, 0, 0, 0, 0), seconds=10):
    assignment = claim(study)
    rater = assignment.rater
    while assignment:
        assignment.claimed -= timedelta(seconds=seconds)
        given = [answer(item) for item in assignment.order] if callable(answer) else list(answer)
        assignment = assignments.submit(assignment, given)
    return rater


def let_leases_lapse():
    hour = timedelta(hours=1)
    unanswered = Assignment.objects.filter(submitted=None)
    unanswered.update(claimed=F("claimed") - hour, expires=F("expires") - hour)


def link_of(study):
    return urlsplit(study.link).path


class Visitor:
    def __init__(self, path, **environment):
        self.client = Client(**environment)
        self.open(path)

    def open(self, path, form=None):
        send = self.client.get if form is None else self.client.post
        self.response = send(path, form, follow=True)
        self.path = (self.response.redirect_chain or [[path]])[-1][0]
        self.html = self.response.content.decode()
        return self

    def submit(self, **fields):
        """Send the page's first form with its hidden fields, and its required boxes ticked."""
        form = re.search(r"<form.*?</form>", self.html, re.DOTALL)[0]
        action = re.match(r'<form[^>]* action="(.*?)"', form)
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))
        required = dict.fromkeys(re.findall(r'"checkbox" name="(\w+)" required', form), "on")
        return self.open(action[1] if action else self.path, hidden | required | fields)

    def start(self):
        return self.submit().submit()

    def finish(self):
        while 'name="photo"' in self.html:
            self.submit(photo=1)
        return self

    def link(self, text):
        return unescape(re.search(f'href="([^"]*)">[^<]*{text}', self.html)[1])

    @property
    def heading(self):
        return unescape(re.search(r"<h1>(.*?)</h1>", self.html)[1])

    @property
    def photos(self):
        return re.findall(r'<img src="(.*?)"', self.html)


def start(study, query=""):
    return Visitor(link_of(study) + query).start()


def assert_slots_add_up():
    held = Counter(Assignment.objects.filter(holding=True).values_list("task", flat=True))
    held.update(task for rater in Rater.objects.all() for task in slots.reserved(rater))
    assert Counter(dict(Task.objects.values_list("pk", "taken"))) == held
