"""Whether a site's faults are an outage, and what then becomes of the import."""

from collections.abc import Iterator

from django.db.models import Max, Min

from pipeline.errors import UserError
from pipeline.imports.outcomes import record_link
from pipeline.imports.rate_limits import KeepsThrottling, Outage, Paused
from pipeline.imports.sites import Site, limit_of
from pipeline.jobs.stages import Claim, Postponed
from pipeline.models import Arrival, Import
from pipeline.sources.entries import ON_WEB
from pipeline.sources.web.client import Forbidden
from pipeline.sources.web.transport import Unavailable
from pipeline.vision.decode import BadPhoto

LINKS_SAMPLED = 500

State = Arrival.State


def review(claim: Claim[Import], sites: list[Site]) -> None:
    """Stop the sites whose latest failures are their own, and let the others go on."""
    for site in sites:
        if site.stop or not site.run:
            continue
        # A few refusals at the end may be the start of an outage. Among many sites they are usual.
        in_doubt = site.is_refusing or (len(site.refusals) > 1 and len(sites) == 1)
        try:
            if site.is_silent:
                site.stop = Outage(f"{site.limit.name} stopped answering")
            elif in_doubt and not any(_serves(site, url) for url in _test_links(claim, site)):
                status = site.refusals[-1].status
                site.stop = Outage(f"{site.limit.name} keeps refusing downloads (HTTP {status})")
            else:
                site.note_answer()
        except (Paused, Outage) as stop:
            site.stop = stop


def _test_links(claim: Claim[Import], site: Site) -> Iterator[str]:
    """Links far from those that failed, since private photos come in albums.

    One that has worked may come from a cache that outlives the site. So for a long run of
    refusals it counts only once they have been met before.
    """
    arrivals = claim.job.arrivals.filter(kind=ON_WEB).order_by("pk")
    listed, stored = arrivals.filter(state=State.LISTED), arrivals.filter(state=State.STORED)
    groups = [site.waiting[-1:], listed.reverse()[:1]]
    if not site.is_refusing or site.failed_before:
        groups.append([*stored.filter(pk__in=claim.items), *stored[:1]])
    tried = {arrival.location for arrival in site.failed | site.run}
    for group in groups:
        for url in (arrival.location for arrival in group):
            if url not in tried and limit_of(claim.job, url) == site.limit:
                tried.add(url)
                yield url
                break


def _serves(site: Site, url: str) -> bool:
    try:
        site.client.touch(url, site.limit)
    except (Unavailable, Forbidden):
        return False
    except BadPhoto:
        pass  # that a link is dead is an answer too
    return True


def conclude(claim: Claim[Import], sites: list[Site]) -> None:
    """Finish the chunk, postpone it, or stop the import.

    An outage stops an import that has links to no other site. Otherwise it holds up none of them.
    Failed links are skipped only with the whole chunk, so that a retry tries them again.
    """
    job = claim.job
    stopped = [site for site in sites if site.stop]
    is_only_site = bool(stopped) and len(sites) == 1 and _has_only(job, sites[0])
    pauses = []
    for site in stopped:
        if isinstance(site.stop, Paused):
            if is_only_site or not site.stop.in_outage:
                pauses.append(site.stop)
        elif is_only_site and not _is_one_bad_link(job, site):
            with claim.holding():
                for arrival, fault in site.run.items():
                    record_link(arrival, State.LISTED, reason=str(fault))
            raise UserError(_way_on(job, site))
    if pauses:
        with claim.holding():  # or the sites that are down would be asked after every pause
            for site in stopped:
                if site.stop not in pauses:
                    _skip_unfetched(site)
        first = min(pauses, key=lambda pause: pause.until)
        raise Postponed(first.asked_by, first.until, whole_stage=is_only_site)
    with claim.finishing():
        for site in sites:
            _skip_unfetched(site)


def _has_only(job: Import, site: Site) -> bool:
    """By an even sample of a long table, since every chunk may ask."""
    first, last = job.arrivals.aggregate(Min("pk"), Max("pk")).values()
    sample = range(first, last + 1, 1 + (last - first) // LINKS_SAMPLED)
    links = job.arrivals.filter(pk__in=sample, kind=ON_WEB).values_list("location", flat=True)
    return bool(job.service) or all(limit_of(job, url) == site.limit for url in links)


def _is_one_bad_link(job: Import, site: Site) -> bool:
    is_last = len(site.waiting) == 1 and not site.run
    return is_last and isinstance(site.stop, KeepsThrottling) and _has_photos(job)


def _has_photos(job: Import) -> bool:
    return job.arrivals.filter(state=State.STORED).exists()


def _way_on(job: Import, site: Site) -> str:
    assert isinstance(site.stop, Outage)
    first = "set ICONIC_CONTACT to your e-mail address and " if site.lacks_contact else ""
    finish = ", or choose “Finish with what has arrived” on the import’s page"
    last = finish if _has_photos(job) else ""
    return f"{site.stop.cause}; {first}try again {site.stop.when}{last}."


def _skip_unfetched(site: Site) -> None:
    for arrival in site.waiting:
        reason = "Its site stopped sending photos; add the source again later for the rest."
        record_link(arrival, State.SKIPPED, reason=reason)
    for arrival, fault in (site.failed | site.run).items():
        record_link(arrival, State.SKIPPED, reason=str(fault))
