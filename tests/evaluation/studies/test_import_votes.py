from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from evaluation.crowd import reviewing
from evaluation.exports.catalog import describe, export
from evaluation.kinds.grid import vote_tables
from evaluation.kinds.rating import vote_pages
from evaluation.kinds.rating.vote_files import MOST_METHODS
from evaluation.models import Flag, Study, VoteImport
from evaluation.results import drawing
from evaluation.studies import lifecycle, progress
from evaluation.studies.import_votes import import_votes
from pipeline.errors import UserError
from pipeline.jobs import queue, scratch
from tests.evaluation.support import results_of
from tests.support import work_off
from tests.workbooks import workbook


def votes(study):
    return [row[:6] for row in vote_tables.vote_rows(results_of(study))]


@pytest.mark.parametrize(
    "header", ["worker,task,label", "worker,item,label", "Rater,Image,Clicked"]
)
def test_votes_need_no_category_or_method(imported, header):
    study = imported([("ann", "007", "yes"), ("bo", "007", "FALSE")], header, name="birds")
    assert votes(study) == [
        ("ann", "birds", "007", None, 1, None),
        ("bo", "birds", "007", None, 0, None),
    ]


def test_a_photo_listed_under_two_methods_is_one_vote(imported):
    results = results_of(imported([("r", "c", "a", "x", 1), ("r", "c", "a", "y", 1)]))
    assert (results.clicks.shown.tolist(), results.picked.tolist()) == ([1], [[True, True]])


def test_one_name_in_two_categories_is_two_photos(imported):
    assert len(results_of(imported([("r", "c", "a", "x", 1), ("r", "d", "a", "", 0)])).items) == 2


@pytest.mark.parametrize(
    ("given", "kept"),
    [([3, 1], [3, 1]), ([1, 0], [2, 1]), ([1, 1], [None] * 2), ([1, 10**9], [None] * 2)],
    ids=["with a gap", "from zero", "repeated", "not places"],
)
def test_positions_are_kept_only_if_they_are_places_on_a_page(imported, given, kept):
    rows = [("r", "a", 1, given[0]), ("r", "b", 0, given[1])]
    study = imported(rows, "rater,image,clicked,position")
    assert [row[5] for row in sorted(votes(study))] == kept


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("r", "c", "b", "x", "maybe"), "Line 3 .* clicked is “maybe”"),
        (("", "c", "b", "x", 1), "Line 3 .* rater is empty"),
        (("r", "c", "a", "y", 0), "Line 3 .* other way on a on line 2"),
        (("r", "c", "b", "x.", 1), "Line 3 .* method is “x.” here and “x” above"),
        (("r", "\uff43", "b", "x", 1), "Line 3 .* category is “\uff43” here and “c” above"),
        (("r", "(all)", "b", "x", 1), "Line 3 .* every category"),
        (("r", "c", "b", "x" * 201, 1), "Line 3 .* method needs a name of up to 200"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(imported, row, cause):
    with pytest.raises(UserError, match=cause):
        imported([("r", "c", "a", "x", 1), row])
    assert not Study.objects.exists()


def test_an_interrupted_import_leaves_no_study(imported, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(vote_pages, "lay_out", interrupt)
    with pytest.raises(KeyboardInterrupt):
        imported([("r", "c", "a", "x", 1)])
    assert not Study.every.exists()


def test_each_of_the_most_methods_gets_a_look_of_its_own(imported):
    arms = imported(("r", "c", n, f"m{n}", 1) for n in range(MOST_METHODS)).arms.all()
    assert len({(drawing.colour(arm), drawing.hatch(arm)) for arm in arms}) == MOST_METHODS


def test_an_imported_rater_can_be_flagged_and_excluded_and_the_description_says_so(imported):
    study = imported(
        (rater, "c", n, "x", int(rater == "lazy" or n))
        for rater in ("a", "b", "lazy")
        for n in (0, 1)
    )
    lazy = study.raters.get(pseudonym="lazy")
    assert progress.flags(study) == {lazy.pk: [Flag.UNIFORM]}
    reviewing.review(lazy, True, "Ticked everything", "me")
    assert "1 excluded rater (0 by rule, 1 by an admin) are left out" in describe(results_of(study))


def test_an_imported_study_has_no_quota_to_raise(clear_lead):
    with pytest.raises(UserError, match="people cannot join"):
        lifecycle.raise_quota(clear_lead, 50)


def test_a_name_in_use_is_refused(imported, clear_lead):
    with pytest.raises(UserError, match="already"):
        imported([("r", "c", "a", "x", 1)])


def upload(client, data, name="mine"):
    file = SimpleUploadedFile("v.csv", data)
    return client.post(reverse("evaluation:import-votes"), {"name": name, "file": file})


def test_browser_import_is_a_job_that_leads_to_the_results(admin_client):
    job_page = upload(admin_client, "Worker;Task;Label\nZoë;1;1\n".encode("utf-16")).url
    assert not Study.every.exists()
    assert "Waiting for a worker" in admin_client.get(job_page).text
    work_off()
    assert "name no method" in admin_client.get(job_page, follow=True).text
    assert Study.objects.get().raters.get().pseudonym == "Zoë"
    assert not scratch.names(VoteImport.objects.get().token)


def test_a_bad_upload_fails_its_job_by_line_and_frees_the_name(admin_client):
    job_page = upload(admin_client, b"rater,image,clicked\nr,a,perhaps\n").url
    assert "being imported" in upload(admin_client, b"anything").text
    work_off()
    assert "Line 2 of v.csv: clicked is “perhaps”" in admin_client.get(job_page).text
    assert not Study.every.exists()
    assert upload(admin_client, b"anything").status_code == 302


def test_a_worker_that_lost_its_claim_makes_no_study(admin_client, monkeypatch):
    upload(admin_client, b"rater,image,clicked\nr,a,1\n")
    job = VoteImport.objects.get()
    with monkeypatch.context() as patch:
        patch.setattr(Study, "log", lambda *given: queue.cancel(job))  # its very last step
        work_off()
    assert not Study.every.exists()
    queue.retry(job)
    work_off(job)
    assert job.study == Study.every.get()


def test_progress_only_rises(db):
    rows = "".join(f"r{n % 600},{n},1\n" for n in range(2500))
    seen = []
    file = BytesIO(f"rater,image,clicked\n{rows}".encode())
    import_votes("mine", file, report=lambda done, total: seen.append(done / total))
    assert seen == sorted(set(seen))
    assert seen[0] < 0.01 < 0.9 < seen[-1] < 1


def test_a_category_or_method_in_another_letter_case_is_the_same_one(imported):
    study = imported([("r", "horse", "a", "Mine", 1), ("s", "Horse", "a", "mine", 0)])
    assert [row[1:4] for row in votes(study)] == [("horse", "a", "Mine")] * 2


def test_other_forms_of_accents_and_spaces_name_the_same_thing(imported):
    study = imported([("Zoë", "c", "a b", "é", 1), ("Zoe\u0308", "c\0", "a\xa0b", "e\u0301", 1)])
    assert votes(study) == [("Zoë", "c", "a b", "é", 1, None)]


def test_of_two_forms_of_a_name_the_plain_one_is_kept(imported):
    study = imported([("r", "c", "a\xa0b", "x", 1), ("s", "c", "a b", "x", 1)])
    assert {row[2] for row in votes(study)} == {"a b"}


HEADER = ["rater", "image", "method", "clicked"]


def test_the_results_page_says_which_sheets_were_read_and_counts_votes_without_a_method(
    admin_client,
):
    sheets = {
        "ann": [HEADER, ["ann", "a", "mine", 1], ["ann", "b", None, 0], ["ann", "c", None, 0]],
        "bo": [HEADER[::-1], [0, "mine", "a", "bo"], [1, None, "b", "bo"]],
        "old": [HEADER, ["cy", "a", "mine", 1]],
    }
    job_page = upload(admin_client, workbook(sheets, hidden=["old"])).url
    work_off()
    page = admin_client.get(job_page, follow=True).text
    assert "its click rate is 50" in page
    assert "Read 5 rows of v.csv, from the sheets “ann” and “bo”." in page
    assert "Passed over the hidden sheet “old”" in page
    assert "The scores leave out 3 votes on photos with no method." in page
    assert "leave out 3 votes" in describe(results_of(Study.objects.get()))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ([[*HEADER, "category"], ["r", "a", "x", 0, "c"]], "“B”: .* line 2 of the sheet “A”"),
        ([HEADER, ["s", "a", "x", 0]], "“B”: this sheet has no column category"),
    ],
)
def test_sheets_that_disagree_are_refused(db, second, cause):
    first = [[*HEADER, "category"], ["r", "a", "x", 1, "c"]]
    with pytest.raises(UserError, match=cause):
        import_votes("mine", BytesIO(workbook({"A": first, "B": second})))


def test_a_studys_own_workbook_imports_as_its_votes(clear_lead):
    file = BytesIO(b"".join(export(results_of(clear_lead), "workbook")))
    assert sorted(votes(import_votes("again", file))) == sorted(votes(clear_lead))


def test_the_command_stops_at_text_that_is_not_unicode_until_it_is_named(db, tmp_path, capsys):
    path = tmp_path / "v.csv"
    path.write_bytes("rater,category,image,clicked\nr,żółw,a,1".encode("cp1250"))
    with pytest.raises(UserError, match=r"Line 2 of v.csv .*¿ó³w.*--encoding"):
        call_command("study", "import", "mine", str(path))
    call_command("study", "import", "mine", str(path), "--encoding", "cp1250")
    assert Study.objects.get().categories.get().name == "żółw"
    assert "Read 1 row of v.csv." in capsys.readouterr().err


def test_an_upload_that_is_not_unicode_goes_on_with_the_chosen_encoding(admin_client):
    job_page = upload(admin_client, "rater,image,clicked\n桜,a,1".encode("cp932")).url
    work_off()
    assert "桜,a,1" in admin_client.get(job_page).text
    retry = reverse("pipeline:retry", args=[VoteImport.objects.get().pk])
    admin_client.post(retry, {"encoding": "cp932"})
    work_off()
    assert Study.objects.get().raters.get().pseudonym == "桜"


def test_votes_that_take_their_photos_method_are_counted_on_the_page(researcher_client, imported):
    study = imported(
        [("a", "fox", "1", "mine", 1), ("b", "fox", "1", "", 0), ("c", "fox", "1", "", 0)]
    )
    page = researcher_client.get(f"/studies/{study.pk}/results/").text
    assert "For 2 votes without a method" in page
