"""Launching a search of a photo service, and its first stage."""

from django.conf import settings

from pipeline.errors import UserError
from pipeline.imports.arrivals import arrival_rows
from pipeline.imports.categories import go_on_from_earlier
from pipeline.imports.contact import checked_contact
from pipeline.imports.launch import new_import, resume_or_launch
from pipeline.imports.rate_limits import web_client
from pipeline.imports.rows import NewArrival
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Import, Job
from pipeline.names import storable
from pipeline.sources.services import SERVICES
from pipeline.sources.services.base import Search
from pipeline.storage.bulk import insert

DEFAULT_COUNT = 1000


def launch_search(
    service_name: str, search: Search, category: str = "", *, again: bool = False
) -> Import:
    service, words = SERVICES[service_name], " ".join(storable(search.words).split())
    key = (storable(search.key).strip() or settings.FLICKR_KEY) if service.needs_key else ""
    if not words:
        raise UserError("There is nothing to search for; give a word, as in “lighthouse”.")
    if not 1 <= search.wanted <= service.most:
        raise UserError(f"{service.label} gives 1 to {service.most:,} photos; change the count.")
    if service.needs_key and not key:
        raise UserError("Flickr needs your API key; enter it, or set ICONIC_FLICKR_KEY.")
    title = f"“{words}” from {service.label}"
    job = new_import(Import.Origin.SEARCH, title, category or words.removeprefix("Category:"))
    job.service, job.words, job.wanted = service.name, words, search.wanted
    job.any_licence, job.api_key = search.any_licence, key
    if service.needs_contact:
        job.contact = checked_contact(search.contact, service)
        # Any of them may go on, and the contact may be why it was stopped.
        unfinished = Import.objects.filter(service=service.name).exclude(status=Job.Status.DONE)
        unfinished.update(contact=job.contact)
    if again:
        go_on_from_earlier(job)
    return resume_or_launch(job)


def search_page(claim: Claim[Import]) -> None:
    """One request of a search. The chunk that it adds holds the cursor for the next."""
    job = claim.job
    if job.cut_short:
        return
    service = SERVICES[job.service]
    search = Search(job.words, job.wanted, job.any_licence, job.api_key)
    cursor, had = claim.items[0] if claim.items else ({}, 0)
    page = service.page(web_client(job.contact), search, cursor)
    found = {entry.source: entry._replace(category=job.category) for entry in page.found}
    for source in job.arrivals.filter(source__in=found).values_list("source", flat=True):
        del found[source]
    rows = arrival_rows(job, list(found.values())[: search.wanted - had], had)
    had += len(rows)
    if not had and page.following is None:
        which = "" if search.any_licence else " with an open licence"
        reason = f"{service.label} has no photos for “{search.words}”{which}; try other words."
        raise UserError(" ".join([reason, *job.notes]))
    with claim.finishing():
        insert(Arrival, NewArrival._fields, rows)
        claim.report(len(rows), len(rows))
        if page.note:
            Import.objects.filter(pk=job.pk).update(notes=[*job.notes, storable(page.note)])
        if page.following is not None and had < search.wanted:
            claim.add([[page.following, had]])
