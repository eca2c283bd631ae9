"""What admins do on Prolific. Whatever spends money states its cost first, and carries it."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.crowd import places
from evaluation.crowd.prolific import api, bonuses, drafts, polling, recruitment, submissions
from evaluation.crowd.prolific.money import hourly
from evaluation.models import Listing, Study
from evaluation.studies.fixed import require_unchanged
from evaluation.studies.forms import cleaned
from evaluation.studies.publish import publish_study
from evaluation.views.staff.actions import action, author
from evaluation.views.staff.pay_forms import PlacesForm, PublishForm
from pipeline.errors import UserError
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on
from pipeline.views.numbers import chosen_ids
from pipeline.wording import counted


def listing_of(study: Study | int) -> Listing:
    return get_object_or_404(Listing.objects.select_related("study"), study=study)


@admin_only
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    listing = listing_of(pk)
    form = PublishForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown_on(form):
            if listing.study.is_draft:
                require_unchanged(listing.study, request.POST.get("fingerprint", ""))
            publish_study(listing, **form.cleaned_data, author=author(request))
            messages.success(request, "The study is published on Prolific.")
            return redirect("evaluation:pay", pk)
    try:
        cost = drafts.price(listing)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("evaluation:pay", pk)
    context = {
        "study": listing.study,
        "listing": listing,
        "form": form,
        "cost": cost,
        "cost_each": -(-cost // listing.places),
        "currency": listing.currency,
        "hourly": hourly(listing.reward, listing.minutes),
        "wanted": places.places_wanted(listing.study),
    }
    return render(request, "evaluation/staff/pay/publish.html", context)


@action
def discard(request: HttpRequest, study: Study) -> HttpResponse:
    drafts.discard_draft(listing_of(study), author(request))
    return redirect("evaluation:pay", study.pk)


@admin_only
def more_places(request: HttpRequest, pk: int) -> HttpResponse:
    listing = listing_of(pk)
    try:
        if request.method == "POST":
            drafts.add_places(listing, **cleaned(PlacesForm(request.POST)), author=author(request))
        else:
            recruitment.read(listing)
            submissions.refresh(listing)
            if count := recruitment.shortfall(listing):
                context = {"study": listing.study, "listing": listing, "count": count}
                context["cost"] = api.cost(listing.reward, count)
                return render(request, "evaluation/staff/pay/places.html", context)
    except UserError as error:
        messages.error(request, str(error))
    return redirect("evaluation:pay", pk)


@action
def poll_now(request: HttpRequest, study: Study) -> None:
    polling.wake(listing_of(study))


@action
def approve(request: HttpRequest, study: Study) -> None:
    count = submissions.approve_all(listing := listing_of(study), author(request))
    polling.wake(listing)
    messages.success(request, f"Approving {counted(count, 'rater')} on Prolific.")


@action
def pay_bonuses(request: HttpRequest, study: Study) -> None:
    listing = listing_of(study)
    batches = chosen_ids(request.POST, "batch")
    with transaction.atomic():
        bonuses.agree(listing, batches, author(request))
        polling.wake(listing)


@action
def offer_again(request: HttpRequest, study: Study) -> None:
    bonuses.offer_lost_again(listing := listing_of(study), author(request))
    polling.wake(listing)


urlpatterns = [
    path("studies/<int:pk>/payments/publish/", publish, name="publish"),
    path("studies/<int:pk>/payments/discard/", discard, name="discard-draft"),
    path("studies/<int:pk>/payments/places/", more_places, name="more-places"),
    path("studies/<int:pk>/payments/poll/", poll_now, name="poll"),
    path("studies/<int:pk>/payments/approve/", approve, name="approve"),
    path("studies/<int:pk>/payments/bonus/pay/", pay_bonuses, name="pay-bonuses"),
    path("studies/<int:pk>/payments/bonus/again/", offer_again, name="offer-bonuses-again"),
]
