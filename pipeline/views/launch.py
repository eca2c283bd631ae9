"""The form that launches runs."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path

from pipeline.categories.matching import default_categories
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.methods.readiness import best_ready_method, network_methods, readiness
from pipeline.models import Category, Run
from pipeline.runs import LARGEST_SEED, find_methods, launch_runs
from pipeline.views.access import admin_only
from pipeline.views.category_field import CategoriesField
from pipeline.views.errors import errors_shown_on
from pipeline.views.numbers import chosen_ids, number


class LaunchForm(forms.Form):
    categories = CategoriesField(
        Category.objects.filter(pool_size__gt=0),
        error_messages={"required": "Tick at least one category."},
    )
    methods = forms.MultipleChoiceField(
        choices=[(name, name) for name in METHODS],
        error_messages={"required": "Tick at least one method."},
    )
    seed = forms.IntegerField(
        initial=0,
        min_value=0,
        max_value=LARGEST_SEED,
        help_text="The same photos, parameters and seed give the same picks.",
    )


def starting_point(query: QueryDict) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the form opens with: an earlier run's choices, those asked for, or the defaults."""
    if run := Run.objects.filter(pk=number(query.get("like", ""))).first():
        choices = {"categories": [run.category_id], "methods": [run.method], "seed": run.seed}
        return choices, {run.method: run.parameters}
    categories = default_categories()
    if ids := chosen_ids(query, "category"):
        categories = list(Category.objects.filter(pk__in=ids))
    if asked := [name for name in query.getlist("method") if name in METHODS]:
        return {"categories": categories, "methods": asked}, {}
    methods, best = find_methods([]), best_ready_method(without=query.get("without", ""))
    if best and not all(one.is_sample for one in categories):
        methods.append(best)
    return {"categories": categories, "methods": [method.name for method in methods]}, {}


@admin_only
def launch(request: HttpRequest) -> HttpResponse:
    choices, earlier = starting_point(request.GET)
    form = LaunchForm(request.POST or None, initial=choices)

    def parameter_form(method: Method) -> forms.Form:
        posted = request.POST if method.name in request.POST.getlist("methods") else None
        return method.parameters(
            posted,
            prefix=method.name,
            initial=earlier.get(method.name),
            use_required_attribute=False,
        )

    parameters = {name: parameter_form(method) for name, method in METHODS.items()}
    if form.is_valid() and all(
        parameters[name].is_valid() for name in form.cleaned_data["methods"]
    ):
        chosen = form.cleaned_data
        with errors_shown_on(form):
            runs = launch_runs(
                list(chosen["categories"]),
                find_methods(chosen["methods"]),
                chosen["seed"],
                {name: parameters[name].cleaned_data for name in chosen["methods"]},
            )
            return redirect(runs[0] if len(runs) == 1 else "pipeline:runs")

    methods = [(method, parameters[name], readiness(method)) for name, method in METHODS.items()]
    context = {"form": form, "methods": methods, "best": network_methods()[0]}
    return render(request, "pipeline/launch.html", context)


urlpatterns = [path("runs/new/", launch, name="launch")]
