"""The staff page on which a study's texts are reworded."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from evaluation.kinds import KINDS
from evaluation.languages.offered import LANGUAGES
from evaluation.models import Study
from evaluation.studies.settings import configure_study, tidied
from evaluation.studies.wording import Row, reworded, rows
from evaluation.views.staff.actions import author
from pipeline.errors import UserError

ROWS_A_PAGE = 300


@never_cache
def wording(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk, imported=False, kind__in=KINDS)
    every, refusal = rows(study), ""
    typed = typed_into(every, request.POST)
    if request.method == "POST":
        changes = {row.key: "" if text == row.standard else text for row, text in typed.items()}
        try:
            changed = configure_study(study, {"wording": changes}, author(request))
        except UserError as error:
            refusal = str(error)
        else:
            messages.success(request, "Wording saved." if changed else "You changed no text.")
            return redirect(request.get_full_path())
    found = [row for row in every if row in typed or matches(row, request.GET)]
    page = Paginator(found, ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "language": LANGUAGES[study.language],
        "page": page,
        "fields": [
            (row, typed.get(row, row.own or row.standard), fault(study, row, typed.get(row, "")))
            for row in page
        ],
        "editing": request.user.is_superuser and not study.simulated,
        "refusal": refusal,
    }
    return render(request, "evaluation/staff/wording.html", context, status=400 if refusal else 200)


def typed_into(every: list[Row], posted: QueryDict) -> dict[Row, str]:
    """The page carries what it showed, so a text that was left alone undoes no other tab's."""
    sent = {row: tidied(posted[row.key]) for row in every if row.key in posted}
    return {row: text for row, text in sent.items() if text != tidied(posted.get(f"was {row.key}"))}


def matches(row: Row, query: QueryDict) -> bool:
    text = " ".join([row.key, row.group, row.english, row.standard, row.own]).casefold()
    is_found = all(word in text for word in query.get("q", "").casefold().split())
    return is_found and bool(row.own or "own" not in query)


def fault(study: Study, row: Row, text: str) -> str:
    try:
        if text:
            reworded(study, {row.key: text})
    except UserError as error:
        return str(error).removeprefix(f"{row.key}: ")
    return ""
