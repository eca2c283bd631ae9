"""A category's page."""

from operator import attrgetter

from django import forms
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from pipeline.categories.naming import NameTaken, edit_category
from pipeline.errors import UserError
from pipeline.models import Category, Job
from pipeline.models.shortlists import LONGEST_SHORTLIST
from pipeline.names import LONGEST_CATEGORY
from pipeline.shortlists.best_runs import in_method_order
from pipeline.shortlists.drawing import shortlist_of
from pipeline.views.access import admin_only
from pipeline.views.numbers import number


class CategoryForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_CATEGORY)
    description = forms.CharField(
        required=False,
        widget=forms.Textarea,
        help_text="The method “named” reads this instead of the name, so say what the photos "
        "should show, such as “a red fox”. Raters see it under the name.",
    )
    group = forms.CharField(
        required=False, max_length=200, help_text="Ranking studies give results per group."
    )


def category(request: HttpRequest, pk: int) -> HttpResponse:
    """`changed` is there after a decision, with the place that gets the focus if one does."""
    category = get_object_or_404(Category, pk=pk)
    runs = category.runs.defer("details")
    active_count = runs.filter(status__in=Job.ACTIVE).count()
    if "HX-Request" in request.headers and request.GET.get("active") == str(active_count):
        return HttpResponse(status=204)  # a page that waits for runs stays as it is until one ends
    later = Category.objects.filter(is_sample=category.is_sample, sort_key__gt=category.sort_key)
    shortlist = shortlist_of(category)
    context = {
        "category": category,
        "following": later.first(),
        "shortlist": shortlist,
        "longest_shortlist": LONGEST_SHORTLIST,
        "vetoes": sorted(shortlist.vetoes, key=attrgetter("vetoed"), reverse=True),
        "just_changed": "changed" in request.GET,
        "focus": min(number(request.GET.get("changed", "")), len(shortlist.photos) or 1),
        "latest": in_method_order(runs.done().latest_each()),
        "current": runs.current(),
        "active_count": active_count,
        "runs": runs.order_by("-pk")[:10],
        "photos": category.pool().select_related("image")[:24],
    }
    return render(request, "pipeline/category.html", context)


@admin_only
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    form, namesake = CategoryForm(request.POST or None, initial=model_to_dict(category)), None
    if form.is_valid():
        try:
            edit_category(category, **form.cleaned_data)
        except UserError as error:
            form.add_error("name", str(error))
            namesake = error.holder if isinstance(error, NameTaken) else None
        else:
            messages.success(request, "Saved. Studies that already exist keep their wording.")
            return redirect(category)
    context = {"category": category, "form": form, "namesake": namesake}
    return render(request, "pipeline/category_edit.html", context)


urlpatterns = [
    path("categories/<int:pk>/", category, name="category"),
    path("categories/<int:pk>/edit/", edit, name="edit-category"),
]
