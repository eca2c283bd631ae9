"""A listing whose link went through a tunnel. Nothing here opens the addresses."""

import pytest

from evaluation.crowd.prolific import drafts
from evaluation.crowd.prolific.polling import rest_lost_listings
from evaluation.models import Listing
from pipeline.errors import UserError
from pipeline.storage.shared_address import share_address
from tests.evaluation.crowd.prolific.support import poll, publish
from tests.evaluation.support import launch

FIRST, SECOND = "https://first.trycloudflare.com", "https://second.trycloudflare.com"


def test_recruiting_rests_until_prolific_has_the_new_link(prolific, categories, admin_client):
    with share_address(FIRST):
        listing = publish(study := launch(quota=2))
        assert listing.link.startswith(FIRST)
        assert poll(listing).status == Listing.Status.ACTIVE
    with share_address(SECOND):
        assert poll(listing).status == Listing.Status.PAUSED
        assert "a tunnel that has closed" in admin_client.get(f"/studies/{study.pk}/payments/").text
        with pytest.raises(UserError, match="no longer works"):
            drafts.add_places(listing, 3, 0)

        prolific.studies[listing.prolific_id]["external_study_url"] = listing.link.replace(
            FIRST, SECOND
        )
        assert poll(listing).status == Listing.Status.ACTIVE


def test_a_site_that_stops_sharing_pauses_its_listing(prolific, categories):
    with share_address(FIRST):
        listing = publish(launch(quota=2))
    rest_lost_listings()
    assert prolific.studies[listing.prolific_id]["status"] == "PAUSED"
