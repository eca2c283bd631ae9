"""A paragraph on a study as it was run, to start a paper's methods section from."""

from collections.abc import Iterable, Iterator
from statistics import median

from django.db.models import Count, Max, Min

from evaluation.languages.offered import ENGLISH, LANGUAGES
from evaluation.languages.words import quotable_words_of, words_of
from evaluation.models import Arm, Flag, Recruiting, Study
from evaluation.models.raters import ADMIN, VOID
from evaluation.results.loading import EVERYONE, Results
from pipeline.methods import METHODS
from pipeline.wording import counted, listed

RECRUITED = {
    ADMIN: "from the site's admins",
    Recruiting.OPEN.value: "through an open link",
    Recruiting.INVITATION.value: "by personal invitation",
    Recruiting.PROLIFIC.value: "on Prolific",
    Recruiting.CONNECT.value: "on CloudResearch Connect",
}
REHEARSAL = "This was a rehearsal: its raters were simulated, and no person cast its votes."


def circumstances(results: Results, shown: Iterable[str] | None = None) -> str:
    """What was shown to whom, and who was left out. The study's kind adds the analysis.

    `shown` describes the material, if that is not photos in categories.
    """
    sentences = [
        *([REHEARSAL] if results.study.simulated else []),
        *(material(results) if shown is None else shown),
        *instructions(results.study),
        *language(results.study),
        *raters(results),
        *exclusions(results),
    ]
    return " ".join(sentences)


def material(results: Results) -> Iterator[str]:
    study, categories = results.study, {each.pk: each.name for each in results.categories}
    withdrawn = [f"{i.name} in {categories[i.category_id]}" for i in results.items if i.withdrawn]
    yield (
        f"The study “{study}” covered {counted(results.photo_count - len(withdrawn), 'photo')} in "
        f"{counted(len(categories), 'categor', 'y,ies')} ({listed(list(categories.values()))})."
    )
    if arms := results.arms:
        yield f"They were picked by {counted(len(arms), 'method')}: {listed([*map(method, arms)])}."
    if withdrawn:
        more = counted(len(withdrawn), "more photo")
        yield f"Before the study opened, an admin withdrew {more}: {listed(withdrawn)}."


def instructions(study: Study) -> Iterator[str]:
    if study.imported:
        yield "The votes were collected elsewhere and imported."
    elif study.instructions:
        worded = quotable_words_of(study).stored(study.instructions)
        lines = filter(None, (line.strip("- \r") for line in worded.splitlines()))
        text = " ".join(line if line[-1] in ".:?!。：？！؟।" else f"{line}." for line in lines)
        names = list(study.categories.values_list("name", flat=True)[:2])
        name = names[0] if len(names) == 1 else "[category]"
        yield f"The instructions read: “{text.replace('{category}', name)}”"


def language(study: Study) -> Iterator[str]:
    if study.language != ENGLISH.code:
        yield (
            f"Raters' pages were in {LANGUAGES[study.language].name}; their standard texts, which "
            "are quoted here in English, were model-translated."
        )
    if count := words_of(study).reworded_count:
        yield f"An admin reworded {counted(count, 'text')} of raters' pages."


def method(arm: Arm) -> str:
    """An arm's name with its settings. Where its runs differ, each value is given."""
    values: dict[str, dict[str, None]] = {}
    for run in arm.provenance:
        settings = {"method": run["method"], **run["parameters"]}
        if run["method"] in METHODS:
            settings |= {"seed": run["seed"], "model version": run["version"]}
        else:
            settings["picks from"] = run["version"]
        settings["word model version"] = run.get("words_model")  # earlier records have none
        for name, value in settings.items():
            if value not in (None, "") and (name, value) != ("method", arm.label):
                values.setdefault(name.replace("_", " "), {})[str(value)] = None
    facts = [f"{name} {' or '.join(found)}" for name, found in values.items()]
    if sought := words_sought(arm):
        facts.append(f"looking for {sought}")
    return f"“{arm}” ({', '.join(facts)})" if facts else f"“{arm}”"


def words_sought(arm: Arm) -> str:
    runs = [run for run in arm.provenance if run.get("words")]
    others = [run for run in runs if run["words"] != run["category"]]
    said = [f"“{run['words']}” in {run['category']}" for run in others]
    if len(others) < len(runs):
        return (
            f"{listed(said)}, and elsewhere the category's name" if said else "the category's name"
        )
    return listed(said) if said else ""


def raters(results: Results) -> Iterator[str]:
    study, answers = results.study, results.study.answers(everyone=results.everyone)
    found = answers.aggregate(
        raters=Count("rater", distinct=True),
        pages=Count("pk"),
        first=Min("submitted"),
        last=Max("submitted"),
    )
    if not found["pages"]:
        yield "No answers count so far." if results.yet else "No answers count."
        return
    people = counted(found["raters"], "simulated rater" if study.simulated else "rater")
    if study.imported:
        named = study.options.get("has_raters", True)
        yield f"They come from {people}." if named else "Their table did not say who cast them."
        return
    ways = answers.order_by().values_list("rater__recruited", flat=True).distinct()
    how = "" if study.simulated else f", recruited {listed(sorted(RECRUITED[w] for w in ways))},"
    days = " to ".join(dict.fromkeys(f"{found[end]:%Y-%m-%d}" for end in ("first", "last")))
    seconds = [time for time in answers.values_list("seconds", flat=True) if time is not None]
    pace = f", in a median of {median(seconds):.0f} s a page" if seconds else ""
    yield f"In all, {people}{how} answered {counted(found['pages'], 'page')} ({days}, UTC){pace}."
    if late := answers.filter(late=True).count():
        yield f"Of those pages, {late:,} came after the time allowed, and count like the rest."
    if uncounted := study.assignments.filter(after_close=True).count():
        yield f"{counted(uncounted, 'more page')} came after the close, and did not count."
    if study.status != Study.Status.CLOSED or study.is_closing:
        yield "The study had not been closed when this was written."


def exclusions(results: Results) -> Iterator[str]:
    study = results.study
    checks = []
    if study.practice:
        checks.append("a practice page")
    if study.instruction_checks:
        checks.append("instruction checks")
    if study.check_pages:
        checks.append("pages, left out of the results, that set an image against a degraded copy")
    elif known := study.items.filter(known__isnull=False, role="").count():
        checks.append(f"{counted(known, 'photo')} with a known answer")
    if checks:
        yield f"Raters' care was measured by {listed(checks)}."
    rules = [f"“{Flag(rule).label.lower()}”" for rule in study.rules]
    if rules:
        yield f"The flags that exclude a rater were chosen in advance: {listed(rules)}."
    excluded = study.raters.filter(excluded=True)
    if count := excluded.count():
        by_admin = excluded.filter(reviewed=True).count()
        fate = "are counted here all the same" if results.everyone else "are left out"
        yield (
            f"The answers of {counted(count, 'excluded rater')} ({count - by_admin:,} by rule, "
            f"{by_admin:,} by an admin) {fate}."
        )
    elif not study.imported:  # nothing here tells who was left out of the file
        yield "No rater was excluded."
    yield from departures(results)
    if results.everyone:
        yield EVERYONE
    if study.closed:
        later = study.events.filter(time__gt=study.closed, rater__reviewed=True)
        if changed := later.values("rater").distinct().count():
            yield f"An admin excluded or restored {counted(changed, 'rater')} after the close."
    if restored := study.raters.filter(excluded=False, reviewed=True).count():
        yield f"An admin restored {counted(restored, 'rater')}."


def departures(results: Results) -> Iterator[str]:
    study = results.study
    if count := study.raters.filter(submission_status__in=VOID).count():
        raters = counted(count, "rater")
        yield f"Any answers of {raters} whose submission was returned or rejected are left out."
    if count := study.replaced_raters().count():
        raters = counted(count, "paid rater")
        fate = "are counted here all the same" if results.everyone else "are left out"
        yield f"The answers of {raters} who stopped midway and lost their place {fate}."


def stopping_rule(results: Results) -> str:
    """For a kind that tests something: how its tests allow for the study having been watched."""
    if not (watch := results.watch):
        return ""
    study, pages = results.study, f"{watch.answered:,} of {counted(watch.planned, 'planned page')}"
    facts = []
    if study.is_running or study.is_closing:
        facts.append(f"is under way, with {pages}")
    elif study.closed_early:
        facts.append(f"was closed early, after {pages}")
    if watch.extensions:
        times = counted(watch.extensions, "time")
        facts.append(f"went beyond its plan {times} after answers had come")
    return (
        f"The study {listed(facts)}. So its overall differences use O'Brien and Fleming's "
        "boundary, which stays valid however often the results are read."
    )
