import csv
from io import StringIO

import pytest
from django.core import serializers
from django.core.management import call_command

from evaluation.crowd import recruiting
from evaluation.models import Assignment, Event, Join, Rater
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from evaluation.studies.settings import configure_study
from tests.evaluation.support import (
    Visitor,
    answer_all,
    claim,
    launch,
    let_leases_lapse,
    link_of,
    start,
)


def test_nobody_joins_without_consenting(study):
    assert "Tick the box" in Visitor(link_of(study)).open(link_of(study), {}).html
    assert not Rater.objects.exists()


def test_open_link_resumes_a_returning_browser(study):
    visitor = start(study).submit(photo=1)
    assert "Page 2 of 3" in visitor.open(link_of(study)).html
    assert Rater.objects.count() == 1


@pytest.mark.parametrize("parameter", ["PROLIFIC_PID", "participantId"])
def test_one_id_takes_part_once_from_any_browser(study, parameter):
    link = f"{link_of(study)}?{parameter}=5F0A"
    second_tab = Visitor(link)
    Visitor(link).start().finish()
    assert (
        second_tab.submit().heading == Visitor(link.replace("5F0A", "5f0a")).heading == "Thank you"
    )
    assert Rater.objects.get().participant == "5F0A"


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=", recruiting.PROLIFIC_QUERY])
def test_platform_study_needs_a_real_id(categories, query):
    visitor = Visitor(link_of(launch(recruiting="prolific")) + query)
    assert "open the study from Prolific" in visitor.html


def test_prolific_rater_is_sent_back_with_the_code(categories):
    study = launch(recruiting="prolific", completion_code="C0DE")
    receipt = start(study, "?PROLIFIC_PID=1").finish().response
    assert receipt["Refresh"].endswith(
        "url=https://app.prolific.invalid/submissions/complete?cc=C0DE"
    )


def test_connect_rater_is_sent_to_the_projects_address(categories):
    study = launch(recruiting="connect", completion_url="https://example.org/complete")
    assert 'href="https://example.org/complete"' in start(study, "?participantId=1").finish().html


def test_study_that_takes_nobody_says_why_on_an_ordinary_page(categories):
    study = create_from_options("Pilot", quota=1)

    def greeting():
        visitor = Visitor(link_of(study)).open(link_of(study), {"consent": "on"})
        assert visitor.response.status_code == 200
        assert "<form" not in visitor.html
        return visitor.heading

    assert greeting() == "This study has not started yet"
    lifecycle.open_study(study)
    answer_all(study)
    assert greeting() == "This study is full"
    lifecycle.pause_study(study)
    assert greeting() == "This study is paused"
    lifecycle.close_study(study)
    assert greeting() == "This study has ended"
    assert Rater.objects.count() == 1


def test_page_freed_by_a_dropout_is_offered_to_a_finished_volunteer(categories):
    study = launch(quota=1)
    claim(study)
    visitor = start(study).finish()
    assert "<form" not in visitor.html
    let_leases_lapse()
    assert "Page 3 of 3" in visitor.open(visitor.path).submit().html


def test_no_address_is_stored(study):
    Visitor(link_of(study), REMOTE_ADDR="11.0.2.77").start().finish()
    rows = [*Rater.objects.all(), *Assignment.objects.all(), *Event.objects.all()]
    rows.append(Join.objects.get())
    assert "11.0.2.77" not in serializers.serialize("json", rows)


def test_only_the_payment_list_names_participants(study, capsys):
    start(study, "?PROLIFIC_PID=person1").finish()
    start(study, "?PROLIFIC_PID=idle")
    call_command("study", "export", "Pilot", "votes")
    assert "person1" not in capsys.readouterr().out
    call_command("study", "payments", "Pilot")
    (row,) = csv.DictReader(StringIO(capsys.readouterr().out))
    assert (row["participant"], row["recruited"], row["pages"]) == ("person1", "prolific", "3")


def test_one_browser_is_one_rater_whatever_ids_it_brings(study):
    visitor = start(study, "?PROLIFIC_PID=a1").finish()
    for query in ("?PROLIFIC_PID=a2", "?participantId=a3"):
        assert "under another id" in visitor.open(link_of(study) + query, {"consent": "on"}).html
    assert visitor.open(link_of(study)).heading == "Thank you"
    assert Rater.objects.get().participant == "a1"


def test_a_participant_who_tried_the_bare_link_first_still_gets_their_id(study):
    visitor = Visitor(link_of(study)).submit()
    visitor.open(link_of(study) + "?PROLIFIC_PID=a1&SESSION_ID=s1").submit().finish()
    assert Rater.objects.values_list("participant", "submission").get() == ("a1", "s1")


@pytest.mark.parametrize("route", ["invitation", "prolific", "connect"])
def test_changing_the_route_locks_out_nobody_who_is_midway(categories, route):
    study = launch(quota=3)
    queries = ["", "?PROLIFIC_PID=a", "?participantId=b"]
    visitors = [start(study, query).submit(photo=1) for query in queries]
    configure_study(study, {"recruiting": route})
    for visitor, query in zip(visitors, queries, strict=True):
        assert "Page 2 of 3" in visitor.open(link_of(study) + query).html
        assert not query or "Page 2 of 3" in Visitor(link_of(study) + query).html
    assert Visitor(link_of(study)).heading == "This link cannot let you in"


def test_declining_records_nothing_and_gives_no_code(study):
    visitor = Visitor(link_of(study) + "?PROLIFIC_PID=a")
    visitor.open(link_of(study) + visitor.link("decline and go back"))
    assert "return your submission on Prolific" in visitor.html
    assert study.completion_code not in visitor.html
    assert not Rater.objects.exists()


def test_prolifics_preview_is_known_by_its_mock_submission_even_without_a_token(study):
    query = f"?PROLIFIC_PID={'a' * 24}&STUDY_ID={'b' * 24}&SESSION_ID=0k3x8q1z7m2w"
    visitor = Visitor(link_of(study) + query).open(link_of(study) + query, {"consent": "on"})
    assert visitor.heading == "This is Prolific's preview"
    assert not Rater.objects.exists()
