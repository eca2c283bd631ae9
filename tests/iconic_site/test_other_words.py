"""Runs that read words: what the shortlist, files and studies take from them, and when not."""

from io import StringIO

import pytest
from django.core.management import call_command

from evaluation.kinds.cleanup.forms import CleanupChoices
from evaluation.results.description import method
from evaluation.studies.arms import Arms, available_arms
from evaluation.studies.options import create_from_options
from iconic_site.deletion.launch import launch_deletion
from iconic_site.moving.launch import launch_merge
from pipeline import exports
from pipeline.categories.naming import edit_category
from pipeline.errors import UserError
from pipeline.methods.base import Group, Selection, store_selection
from pipeline.models import Layout
from pipeline.shortlists.editing import veto
from tests.pipeline.shortlists.support import current, ranked, shown
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db


def named(category, picks=5, kept=5):
    """From the end of the pool: the kept photos, two dropped ones, then some never compared."""
    photos = list(category.pool())[::-1]
    run = make_run(category, "named", photos)
    run.inputs = {"words": category.words, "model": "abc123"}
    run.save()
    ids = [photo.pk for photo in photos]
    fates = dict.fromkeys(ids[:kept], Layout.Fate.KEPT)
    fates |= dict.fromkeys(ids[kept : kept + 2], Layout.Fate.DROPPED)
    groups = [Group(pk) for pk in ids[:picks]]
    notes = [] if picks else [f"No photo seems to show “{category}”, so there are no picks."]
    store_selection(run, Selection(ids, groups, fates=fates, notes=notes))
    run.refresh_from_db()
    return run


def test_a_merge_leaves_the_targets_shortlist_and_files():
    tulip, photos = ranked()
    named(boat := make_category("boat", 6, "sailboat"))
    work_off(merge := launch_merge(boat, tulip))
    assert shown(tulip, photos) == [0, 1, 2, 3, 4]
    assert exports.archive("picks", [tulip]).folders[0].photos == photos[:7]
    assert list(available_arms()) == ["deep", "named (from boat)"]
    assert "“named (from boat)”" in merge.outcome


def test_merged_picks_that_are_all_there_is_say_whose_they_were():
    boat, _ = ranked("boat", scene="sailboat")
    work_off(launch_merge(boat, tulip := make_category("tulip", 2)))
    assert current(tulip).best.notes[0].startswith("These were picked for “boat”")


def test_after_a_rename_picks_say_their_words_and_give_way(admin_client):
    run = named(tulip := make_category("boat", 12, "tulip"))
    edit_category(tulip, "Boat", "", "")
    assert current(tulip).best.notes == []
    edit_category(tulip, "tulip", "", "")
    note = "These were picked for “boat”, not “tulip”; run named again."
    assert exports.archive("picks", [tulip]).notes() == [f"tulip: {note}"]
    for page in (tulip, run):
        text = admin_client.get(page.get_absolute_url()).text
        assert note in text
        assert "Run named for “tulip”" in text
    assert list(available_arms()) == ["named (for boat)"]
    with pytest.raises(UserError, match=r"These have picks: named \(for boat\)"):
        create_from_options("S")
    make_run(tulip, "deep", photos := list(tulip.pool()))
    assert shown(tulip, photos) == [0, 1, 2, 3, 4]
    named(make_category("sailboat", 6))
    with pytest.raises(UserError, match="“named” looked for “boat” in “tulip”"):
        create_from_options("S", methods=["named"], categories=[tulip])


def test_after_a_rename_the_table_of_picks_and_the_cover_give_way_too(admin_client):
    def table(*methods):
        found = exports.named_export("picks", methods=methods).table()
        return {row[1] for row in found.rows}, found.notices

    named(tulip := make_category("boat", 12, "tulip"))
    edit_category(tulip, "tulip", "", "")
    warned = ({"named"}, ["“named” looked for other words on tulip; run it again."])
    assert table() == warned
    make_run(tulip, "deep", photos := list(tulip.pool()))
    assert table("named") == warned
    methods, [notice] = table()
    assert (methods, "left out" in notice) == ({"deep"}, True)
    assert admin_client.get("/").context["cards"][0]["cover"] == photos[:3]


def test_a_stand_in_is_explained_once_and_a_description_ends_the_old_verdict(admin_client):
    batch, _ = ranked("batch 17")
    run = named(batch, picks=0, kept=0)
    assert current(batch).best.notes == [
        "“named” found no photo of “batch 17”, so “deep” stands in."
    ]
    edit_category(batch, "batch 17", "a tulip", "")
    assert current(batch).best.notes == [
        "“named” has not looked for “a tulip” yet, so “deep” stands in."
    ]
    for page in (batch, run):
        assert "No photo seems" not in admin_client.get(page.get_absolute_url()).text


def test_the_shortlist_takes_only_photos_that_show_the_words():
    named(tulip := make_category("tulip", 12), picks=2, kept=3)
    assert shown(tulip, list(tulip.pool())) == [11, 10, 9]
    assert "no other photo that shows “tulip”, to fill 2 places" in current(tulip).shortfall


def test_runs_without_picks_are_no_arm_nor_promised_nor_cleaned_up():
    tulip, photos = ranked(picks=1)
    work_off(launch_deletion(photos[0]))
    run = named(tulip, picks=0, kept=0)
    named(boat := make_category("boat", 3, "sailboat"), picks=0, kept=0)
    work_off(merge := launch_merge(boat, tulip))
    assert available_arms() == {}
    assert "a study can take" not in merge.outcome
    with pytest.raises(UserError, match="has no picks to clean up"):
        create_from_options("S", "cleanup", run=run.pk)


def test_a_clean_up_of_clusters_leaves_what_does_not_show_the_words():
    run = named(tulip := make_category("tulip", 5), picks=2, kept=3)
    choices = CleanupChoices(Arms([tulip], {"named": [run]}))
    assert choices.photos_of(run) == list(tulip.pool())[:1:-1]


def test_a_study_records_the_words_and_their_model():
    edit_category(tulip := make_category("tulip", 5), "tulip", "a red flower", "")
    tulip.refresh_from_db()
    named(tulip)
    named(make_category("sailboat", 5))
    arm = create_from_options("S").arms.get()
    words = "looking for “a red flower” in tulip, and elsewhere the category's name"
    assert method(arm) == f"“named” (seed 0, word model version abc123, {words})"
    for run in arm.provenance:  # as an earlier release stored it
        del run["words"], run["words_model"]
    assert method(arm) == "“named” (seed 0)"


def test_creating_a_study_says_which_categories_it_left_out():
    ranked(method="random")
    ranked("boat", scene="sailboat")
    make_category("bare", 1, "tulip")
    said = StringIO()
    arguments = ["create", "S", "--draft", "--method", "shortlist", "--method", "random"]
    call_command("study", *arguments, stdout=said, stderr=said)
    assert "Left out “boat”: “random” has no finished run there." in said.getvalue()
    assert "Left out “bare”: the shortlist is empty there." in said.getvalue()


def test_picks_as_files_say_when_they_include_vetoed_photos():
    tulip, photos = ranked()
    veto(photos[0])
    veto(photos[11])
    assert "includes 1 vetoed photo;" in exports.archive("picks", [tulip]).summary()[1]
    assert len(exports.archive("shortlist", [tulip]).summary()) == 1


def test_a_runs_page_numbers_its_picks_and_offers_to_keep_them(admin_client):
    tulip, photos = ranked(count=3, picks=3)
    work_off(launch_deletion(photos[0]))
    text = admin_client.get(tulip.runs.get().get_absolute_url()).text
    for number in (2, 3):
        assert f'<span class="caption">{number}</span>' in text
        assert f'id="keep-{photos[number - 1].pk}"' in text


@pytest.mark.parametrize("name", ["2024", "null", '"quoted"', "[1]"])
def test_words_that_look_like_json_stay_words(name):
    named(category := make_category(name, 2, "tulip"), picks=2)
    assert current(category).best.run.words == name
    assert list(available_arms()) == ["named"]
