"""A study's Pay page: the places that it needs, who is to be paid, and bonuses."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, F, Sum
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.crowd import payments, places
from evaluation.crowd.prolific import api, drafts, polling
from evaluation.crowd.prolific.money import hourly, plain
from evaluation.crowd.prolific.standing import Standing
from evaluation.crowd.recruiting import prolific_link
from evaluation.languages.words import words_of
from evaluation.models import Listing, Study
from evaluation.models.raters import PLATFORMS
from evaluation.studies.forms import cleaned
from evaluation.views.staff.actions import action, author
from evaluation.views.staff.pay_forms import DEVICES, BonusForm, OfferForm, RewardForm
from pipeline.storage.shared_address import shared_address
from pipeline.tables.write import csv_text
from pipeline.views.access import admin_only
from pipeline.views.downloads import download_csv
from pipeline.views.errors import errors_shown_on
from pipeline.views.links import is_local_only
from pipeline.wording import counted

LONG_MINUTES = 45


def find_payable(pk: int) -> Study:
    return get_object_or_404(Study, pk=pk, imported=False, simulated=False)


@admin_only
def pay(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_payable(pk)
    plan, listing = places.plan(study), Listing.objects.filter(study=study).first()
    data = request.POST if request.method == "POST" else None
    form_class = OfferForm if api.is_connected() else RewardForm
    form = form_class(data, initial=first_offer(study, plan, listing))
    if isinstance(form, OfferForm) and form.is_valid():
        with errors_shown_on(form):
            drafts.save_draft(study, drafts.Offer(**form.cleaned_data), author(request))
            return redirect("evaluation:publish", pk)
    context = {
        **listing_context(study, listing),
        "plan": plan,
        "has_paid_raters": study.raters.filter(recruited__in=PLATFORMS).exists(),
        "is_long": plan.minutes > LONG_MINUTES,
        "form": form,
        "local_only": is_local_only(),
        "is_shared": bool(shared_address()),
    }
    return render(request, "evaluation/staff/pay/page.html", context, status=400 if data else 200)


def first_offer(study: Study, plan: places.Plan, listing: Listing | None) -> dict[str, Any]:
    if listing:
        kept = {name: getattr(listing, name) for name in OfferForm.base_fields}
        minutes = listing.minutes if listing.pages == plan.pages else plan.minutes
        return kept | {"reward": plain(listing.reward), "minutes": minutes}
    return {
        "minutes": plan.minutes,
        "title": words_of(study).say("offer_title"),
        "description": words_of(study).say("offer_description"),
        "devices": [name for name, _ in DEVICES],
    }


def listing_context(study: Study, listing: Listing | None) -> dict[str, Any]:
    """For the parts of the page that refresh themselves."""
    owed = Sum(F("bonus") - F("bonus_paid"))
    return {
        "study": study,
        "connected": api.is_connected(),
        "listing": listing,
        "prolific_link": prolific_link(study),
        "currency": listing.currency if listing else "",
        "standing": Standing(listing) if listing and not listing.is_draft else None,
        "finishers": payments.finishers(study).count(),
        "bonuses_paid": study.raters.aggregate(cents=Sum("bonus_paid"))["cents"],
        "unpaid": payments.with_unpaid_bonus(study).aggregate(raters=Count("pk"), cents=owed),
        "approval_lines": payments.approval_lines(study),
        "bonus_lines": payments.bonus_lines(study),
        "bonus_form": BonusForm(),
    }


@admin_only
def live(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_payable(pk)
    context = listing_context(study, Listing.objects.filter(study=study).first())
    return render(request, "evaluation/staff/pay/live.html", context)


@admin_only
def quote(request: HttpRequest, pk: int) -> HttpResponse:
    """The hourly rate and the cost, as the reward is typed."""
    study, form = find_payable(pk), RewardForm(request.GET)
    if not form.is_valid():
        return HttpResponse()
    reward, count = form.cleaned_data["reward"], places.places_wanted(study)
    context: dict[str, Any] = {
        "places": count,
        "currency": "",
        "rewards": reward * count,
        "hourly": hourly(reward, form.cleaned_data["minutes"]),
    }
    if api.is_connected() and count:
        try:
            context |= {"currency": drafts.currency(), "cost": api.cost(reward, count)}
        except api.ProlificError as error:
            context["error"] = error
    return render(request, "evaluation/staff/pay/quote.html", context)


@admin_only
def payment_list(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = get_object_or_404(Study, pk=pk)
    text = csv_text(payments.PAYMENT_COLUMNS, payments.payments(study))
    return download_csv(f"{study} payments.csv", text)


@action
def give_bonus(request: HttpRequest, study: Study, rater: int | None = None) -> None:
    cents = cleaned(BonusForm(request.POST))["bonus"]
    if rater is None:
        count = payments.set_finishers_bonus(study, cents, author(request))
        messages.success(request, f"Raised the bonus of {counted(count, 'finished rater')}.")
    else:
        payments.set_bonus(get_object_or_404(study.raters, pk=rater), cents, author(request))
        messages.success(request, "The bonus is noted. Pay it from the Pay page.")
    polling.poll_soon(study)


@action
def cancel_bonuses(request: HttpRequest, study: Study) -> None:
    payments.cancel_unpaid_bonuses(study, author(request))
    polling.poll_soon(study)


@action
def note_pasted(request: HttpRequest, study: Study) -> None:
    payments.note_bonuses_pasted(study, request.POST.get("lines", "").split(), author(request))


urlpatterns = [
    path("studies/<int:pk>/payments/", pay, name="pay"),
    path("studies/<int:pk>/payments/live/", live, name="pay-live"),
    path("studies/<int:pk>/payments/quote/", quote, name="quote"),
    path("studies/<int:pk>/payments.csv", payment_list, name="payments"),
    path("studies/<int:pk>/payments/bonus/", give_bonus, name="give-bonus"),
    path("studies/<int:pk>/payments/bonus/<int:rater>/", give_bonus, name="give-bonus"),
    path("studies/<int:pk>/payments/bonus/cancel/", cancel_bonuses, name="cancel-bonuses"),
    path("studies/<int:pk>/payments/bonus/pasted/", note_pasted, name="bonuses-pasted"),
]
