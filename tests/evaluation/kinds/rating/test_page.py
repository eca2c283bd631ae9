import re
import subprocess
import sys

import pytest
from django.urls import reverse

from evaluation.crowd import reviewing
from evaluation.exports.catalog import export
from evaluation.kinds.grid.comparing import describe_power
from evaluation.kinds.grid.findings import Findings
from evaluation.models import Arm
from evaluation.results.findings import Comparison, verdict
from evaluation.stats.intervals import Estimate
from evaluation.studies.estimate import describe_work
from tests.evaluation.support import results_of


def show(client, study, query=""):
    response = client.get(reverse("evaluation:results", args=[study.pk]) + query)
    assert response.status_code == 200
    return response


def one_category(imported, raters, mine, other):
    return imported(
        (f"r{rater}", "c", f"{method}{image}", method, vote)
        for rater in range(raters)
        for method, votes in (("mine", mine), ("other", other))
        for image, vote in enumerate(votes)
    )


def headline(study):
    return Findings(results_of(study)).verdict.sentence


def text_of(study, name, format=None):
    return b"".join(export(results_of(study), name, format)).decode()


def test_a_study_cannot_tell_yet_only_while_votes_may_come(imported):
    study = one_category(imported, 9, [1, 1, 0], [1, 0, 0])
    assert "yet" not in headline(study)
    study.status = "open"
    assert "cannot tell yet" in headline(study)


def test_a_phone_gets_charts_that_fit_it(researcher_client, imported):
    study = imported(("r", f"c{n}", f"{m}{n}", m, 1) for n in range(9) for m in "ab")
    addresses = re.findall(r'srcset="([^"]+)"', show(researcher_client, study).text)
    drawn = [researcher_client.get(address).getvalue().decode() for address in addresses]
    assert {re.search(r'width="([\d.]+)pt"', svg)[1] for svg in drawn} == {"259.2"}


def test_page_opens_with_the_leader_its_margin_and_an_interval(researcher_client, imported):
    text = show(researcher_client, one_category(imported, 4, [1] * 9, [0] * 9)).text
    assert (
        "“mine” leads: its click rate is above that of “other” by 100.0 percentage points (95%"
        in text
    )


def test_a_difference_has_one_sign_everywhere(researcher_client, clear_lead):
    page = show(researcher_client, clear_lead).text
    assert "“mine” leads: in click rate, “other” minus “mine” is −66.7 percentage points" in page
    assert not re.search(r"[^−]66\.7", page)
    assert "(all),other,mine,-0.66" in text_of(clear_lead, "comparisons")
    assert "other & mine & $-$66.7" in text_of(clear_lead, "latex")


def test_sentence_chart_and_tables_use_the_same_categories_and_say_so(researcher_client, imported):
    good = {(f"hard{n}", m): k for n in range(8) for m, k in (("mine", 5), ("baseline", 3))}
    good |= {(f"easy{n}", "baseline"): 10 for n in range(4)}
    study = imported(
        (rater, category, f"{method}{image}", method, int(image < count))
        for rater in "abc"
        for (category, method), count in good.items()
        for image in range(10)
    )
    response = show(researcher_client, study)
    assert [score.rate.value for _, score in response.context["scores"]] == [0.5, 0.3]
    assert "by 20.0 percentage points" in headline(study)
    exports = [text_of(study, name) for name in ("scores", "comparisons", "latex", "overall-chart")]
    assert all("8 of 12 categories" in text for text in [headline(study), *exports])


def test_a_method_that_shares_no_category_with_the_others_is_named(imported):
    places = [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y"), ("c", "z")]
    study = imported((r, c, f"{m}{i}", m, i) for r in "rs" for c, m in places for i in (0, 1))
    assert "this leaves out “z”" in headline(study)
    assert "in which every other method has votes" in headline(study)


def test_one_shared_category_is_not_taken_for_a_sample_of_them(researcher_client, imported):
    places = [("a", "x"), ("a", "y"), ("b", "x"), ("c", "x")]
    study = imported((r, c, f"{m}{i}", m, i) for r in "rs" for c, m in places for i in (0, 1))
    page = show(researcher_client, study).text
    assert "for that one category only" in page
    assert "other categories like these" not in page


def test_one_raters_interval_says_that_it_speaks_for_them_alone(researcher_client, imported):
    study = one_category(imported, 1, [1] * 9, [0] * 9)
    assert re.search(r"leads: .*95% interval .*, for one rater only\)", headline(study))
    assert all("speaks for one rater only" in text_of(study, name) for name in ("scores", "latex"))


def test_photos_come_most_clicked_first_with_their_method(researcher_client, clear_lead):
    photos = show(researcher_client, clear_lead).context["categories"][0]["photos"]
    assert [photo.clicks for photo in photos] == [4] * 6 + [0] * 6
    assert all(photo.item.name.startswith(photo.arms[0].label) for photo in photos)


@pytest.mark.parametrize(
    ("raters", "mine", "other", "words"),
    [
        (9, [1], [0], "an interval needs a second photo"),
        (9, [1] * 9, [1] * 9, "is 0.0 percentage points (95% interval −"),
        (9, [1, 1, 0], [1, 0, 0], "is 33.3 percentage points (95% interval −"),
    ],
    ids=["one photo each", "unanimous", "close"],
)
def test_thin_data_names_no_winner(researcher_client, imported, raters, mine, other, words):
    text = show(researcher_client, one_category(imported, raters, mine, other)).text
    assert "cannot tell whether" in text
    assert words in text


def test_undefined_agreement_is_explained(researcher_client, imported):
    text = show(researcher_client, one_category(imported, 3, [1], [1])).text
    assert "α is undefined. Every vote is the same" in text


def test_results_come_with_and_without_exclusions(researcher_client, clear_lead):
    for rater in clear_lead.raters.all():
        reviewing.review(rater, True, "Testing", "")
    assert "no votes to count" in show(researcher_client, clear_lead).text
    text = show(researcher_client, clear_lead, "?everyone=1").text
    assert "“mine” leads" in text
    assert "votes.csv?everyone=1" in text


def test_a_leader_must_be_clear_of_every_rival():
    a, b, c = (Arm(pk=at, label=label) for at, label in enumerate("abc", 1))
    compared = [
        Comparison(a, b, Estimate(-0.1, -0.15, -0.05, 0.001), 0.003),
        Comparison(a, c, Estimate(0.2, -0.1, 0.5, 0.2), 0.2),
        Comparison(b, c, Estimate(0.3, 0.01, 0.59, 0.04), 0.08),
    ]
    sentence = verdict(compared, "click rate", " yet").sentence
    assert "cannot tell yet whether “b” or “c”" in sentence
    assert "chance among 3 comparisons" in sentence


def test_only_overall_comparisons_are_corrected(imported):
    rows = [(r, "c", f"{m}{i}", m, int(i < m)) for r in "ab" for m in (1, 3, 7) for i in range(8)]
    findings = Findings(results_of(imported(rows)))
    overall, within = (findings.comparisons(at)[1] for at in (None, 0))
    assert overall.p == pytest.approx(3 * within.p)
    assert findings.verdict.sentence.startswith("The data cannot tell whether “3” or “7”")


def test_downloads_stream_and_need_a_login(client, researcher_client, clear_lead):
    url = reverse("evaluation:export", args=[clear_lead.pk, "votes", "csv"])
    assert b"".join(researcher_client.get(url).streaming_content).count(b"\n") == 241
    assert client.get(url).status_code == 302
    assert researcher_client.get(url.replace("csv", "svg")).status_code == 404


def test_loading_the_site_imports_no_heavy_library():
    code = "import sys, django; django.setup(); import iconic_site.urls; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "evaluation.kinds.rating.charts" in loaded
    assert not {"matplotlib", "scipy", "xlsxwriter"} & set(loaded)


def test_plan_gives_pages_minutes_and_the_detectable_difference():
    picks = [[20, 10]] * 17
    plan = describe_work(pages=340, seconds=170 * 60) + describe_power(picks, raters=20)
    assert all(fact in plan for fact in ("340 pages", "170 min", "12 percentage points"))
    assert "too small" in describe_power(picks, raters=1)


def test_a_clear_lead_in_two_categories_is_not_claimed_for_others(imported):
    good = {("a", "mine"): 20, ("a", "other"): 0, ("b", "mine"): 15, ("b", "other"): 5}
    study = imported(
        (rater, category, f"{method}{image}", method, int(image < count))
        for rater in "rs"
        for (category, method), count in good.items()
        for image in range(20)
    )
    assert headline(study).startswith("“mine” leads in each of these 2 categories, but")
