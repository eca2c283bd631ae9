"""The photos that imports leave out, and letting them in again."""

from functools import reduce
from operator import or_

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from pipeline.categories.kept_out import let_in
from pipeline.models import KeptOut
from pipeline.names import storable
from pipeline.views.access import admin_only
from pipeline.views.numbers import chosen_ids
from pipeline.wording import counted

ROWS_A_PAGE = 100


@admin_only
def kept_out(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        if count := let_in(KeptOut.objects.filter(pk__in=chosen_ids(request.POST))):
            advice = "Add the source again to bring back what was let in."
            messages.success(request, f"Let in {counted(count, 'photo')}. {advice}")
        return redirect(request.get_full_path())
    records = KeptOut.objects.select_related("category").order_by("-pk")
    if words := storable(request.GET.get("q", "")).strip():
        fields = ("source", "url", "category__name", "reason")
        records = records.filter(reduce(or_, (Q((f"{name}__icontains", words)) for name in fields)))
    page = Paginator(records, ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "pipeline/kept_out.html", {"page": page})


urlpatterns = [path("kept-out/", kept_out, name="kept-out")]
