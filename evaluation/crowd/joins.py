"""The price of joining an open link: work that grows with the last hour's joins.

The counts are in the database, so they hold across web processes and restarts.
"""

from datetime import timedelta
from ipaddress import ip_network

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.crowd import puzzles
from evaluation.crowd.puzzles import Puzzle
from evaluation.models import Join, Study

GROUPS = 4096
IPV6_SITE = 48  # the prefix that one person can get as easily as one IPv4 address

LEAST_TRIES, MOST_TRIES = 2**19, 2**28  # beyond the most, nobody is asked to try
HALL, DOUBLING_IN_A_GROUP = 300, 100  # joins at the least price; joins that then double it
# A study's price has a ceiling, or a flood from elsewhere could shut everybody out.
DOUBLING_IN_A_STUDY, MOST_DOUBLINGS = 1000, 4
LEEWAY = 4  # times that the price may rise while a visitor reads the consent

# Joins without a proof. Past these, a study lets one more in after each pause.
FREE_IN_A_GROUP, FREE_IN_A_STUDY, FREE_LOCALLY = 40, 400, 3000
PAUSE = timedelta(minutes=1)


def group_of(study: Study, address: str) -> int | None:
    """None for this machine and its private network."""
    network = ip_network(address or "127.0.0.1")
    if not network.network_address.is_global:
        return None
    if network.version == 6:
        network = network.supernet(new_prefix=IPV6_SITE)
    return int.from_bytes(salted_hmac(f"group {study.code}", str(network)).digest()) % GROUPS


def expired() -> Q:
    """A join outlasts its puzzle, which can therefore not be used again."""
    return Q(time__lt=timezone.now() - puzzles.LIFETIME)


def counted(joins: QuerySet[Join], group: int | None) -> tuple[int, int]:
    """How many of the last hour are from this group, and how many from the whole internet."""
    counts = joins.exclude(expired()).aggregate(
        here=Count("pk", filter=Q(group=group)), everywhere=Count("group")
    )
    return counts["here"], counts["everywhere"]


def price(here: int, everywhere: int) -> int:
    """In hashes, after so many joins with a proof."""
    for_group = (here - HALL) / DOUBLING_IN_A_GROUP
    for_study = min(everywhere // DOUBLING_IN_A_STUDY, MOST_DOUBLINGS)
    return round(LEAST_TRIES * 2 ** max(for_group, for_study))


def price_now(study: Study, group: int | None) -> int:
    return price(*counted(study.joins.exclude(puzzle=None), group))


def puzzle_for(study: Study, group: int | None) -> Puzzle | None:
    tries = price_now(study, group)
    return puzzles.new_puzzle(study, tries) if tries <= MOST_TRIES else None


def admit(study: Study, group: int | None, proof: str) -> bool:
    """Count a join, if it is paid for or free. Call it inside `slots.locked`."""
    Join.objects.filter(expired()).delete()
    puzzle = puzzles.solved(study, proof)
    seed = puzzle.seed if puzzle and pays(study, group, puzzle) else None
    if not seed and not is_free(study, group):
        return False
    study.joins.create(time=timezone.now(), group=group, puzzle=seed)
    return True


def pays(study: Study, group: int | None, puzzle: Puzzle) -> bool:
    """The price is the present one, so cheap puzzles cannot be laid up."""
    is_spent = study.joins.filter(puzzle=puzzle.seed).exists()
    return not is_spent and puzzle.tries * LEEWAY >= price_now(study, group)


def is_free(study: Study, group: int | None) -> bool:
    free = study.joins.filter(puzzle=None)
    here, everywhere = counted(free, group)
    if group is None:
        return here < FREE_LOCALLY
    if here < FREE_IN_A_GROUP and everywhere < FREE_IN_A_STUDY:
        return True
    return not free.exclude(group=None).filter(time__gt=timezone.now() - PAUSE).exists()
