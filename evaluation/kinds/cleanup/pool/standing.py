"""What is proven of each pool's labels, and what is not, in words."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import OuterRef, Subquery

from evaluation.kinds.cleanup.pool.scrutiny import Scrutiny, scrutiny_of
from evaluation.models import Audit, Item, Pool, Preparing, Study
from evaluation.results.figures import rounded_down, rounded_up
from pipeline.models import Job, Photo
from pipeline.wording import counted


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def at_least(share: float) -> str:
    return percent(rounded_down(share, 3))


def at_most(share: float) -> str:
    return percent(rounded_up(share, 3))


def bound(share: float) -> str:
    return "100%" if share == 1 else f"at least {at_least(share)}"


@dataclass(frozen=True)
class Standing:
    study: Study
    pool: Pool
    audit: Audit | None  # the latest

    @property
    def is_met(self) -> bool:
        return bool(self.audit and self.audit.met and not self.pool.is_stale)

    @property
    def is_over(self) -> bool:
        """Its targets are met, or no further vote can be had."""
        if self.is_met or not self.audit or self.pool.is_stale:
            return self.is_met
        return not (self.audit.unseen or self.audit.unsettled or self.pool.recheck)

    @cached_property
    def scrutiny(self) -> Scrutiny:
        return scrutiny_of(self.study, self.pool)

    @property
    def instead_of_precision(self) -> str:
        """Where it is 100% by definition, that is no finding."""
        if not self.audit or self.audit.precision_low < 1 or self.scrutiny.unseen:
            return ""
        return "every accepted photo was seen" if self.audit.accepted else "no photo is accepted"

    @property
    def verdict(self) -> str:
        if not (audit := self.audit) or not (audit.seen or audit.met):
            guessed = ", and the labels are only the model's guesses" if self.pool.features else ""
            return f"No photo has been judged yet, so nothing is proven{guessed}."
        sentence = self.finding(audit)
        if audit.unsettled:
            waiting = counted(audit.unsettled, "photo", " waits,s wait")
            sentence += f" {waiting} for more raters; closing the study settles that."
        sentence = " ".join(filter(None, [sentence, self.basis]))
        if self.pool.is_stale:
            return f"Before the latest changes: {sentence[0].lower()}{sentence[1:]}"
        return sentence

    def finding(self, audit: Audit) -> str:
        seen = f"{audit.seen:,} of {counted(audit.seen + audit.unseen, 'photo')}"
        if not audit.unseen and audit.precision_low == audit.recall_low == 1:
            return f"Every photo was judged by eye ({seen})."
        if audit.unseen and not self.pool.features:
            return f"With no model to help, {seen} have been judged, and the rest have no label."
        sure = f"with {percent(audit.confidence)} confidence"
        recall = f"recall is {bound(audit.recall_low)}"
        if instead := self.instead_of_precision:
            bounds = f"{instead} and, {sure}, {recall}"
        else:
            bounds = f"{sure}, precision is {bound(audit.precision_low)} and {recall}"
        targets = (
            f"targets of {percent(audit.precision_target)} precision "
            f"and {percent(audit.recall_target)} recall"
        )
        if audit.met:
            return f"The {targets} are met after {seen} were seen: {bounds}."
        if self.is_over:
            return (
                f"Every photo was judged ({seen}), but the raters disagree too often to prove the "
                f"{targets} without more votes a photo: {bounds}."
            )
        proven = "were not proven" if self.study.closed else "are not proven yet"
        return f"The {targets} {proven}, with {seen} seen: {bounds}."

    @property
    def basis(self) -> str:
        """What the figures rest on."""
        if not (self.pool.features and self.audit):
            return ""
        if self.scrutiny.raters == 1 or self.study.quota == 1:
            whose = "the rater’s" if self.scrutiny.raters == 1 else "each photo’s one rater’s"
            said = f"This is measured against {whose} own judgement, so it cannot show their slips."
        else:
            said = "This is measured against the raters’ own judgement."
        if left := self.scrutiny.left_ticked:
            said += (
                f" Of the {counted(self.audit.accepted, 'accepted photo')}, {left:,} arrived "
                f"ticked by the model and {'was' if left == 1 else 'were'} left so."
            )
        return said

    @property
    def warning(self) -> str:
        if not (pages := self.scrutiny.untouched_pages):
            return ""
        return (
            f"{counted(len(pages), 'page')} with suggestions came back untouched, which accepted "
            f"{counted(len(self.scrutiny.unchecked), 'photo')}. If nobody looked at those, "
            "precision may be lower than stated."
        )

    def notices(self) -> list[str]:
        """What has happened to the pool since the study took it. This may count all its photos."""
        pool, source = self.pool, self.pool.category.source
        erased = Item.objects.filter(image=None, category=pool.pk).count()
        said = [f"{counted(erased, 'photo', ' was,s were')} erased, and left out."] * bool(erased)
        if not source:
            return [*said, "Its category has been deleted or merged; the study keeps its photos."]
        joined = Photo.objects.filter(pk__gt=pool.last_photo, category=source, pooled=True).count()
        others = source.pool_size - joined - (pool.size - erased)
        if missing := joined + max(others, 0):
            said.append(
                f"{counted(missing, 'photo')} of the category joined it later or cannot be read, "
                "and the study does not cover them; a new study would take the pool as it is now."
            )
        if others < 0:
            said.append(
                f"{counted(-others, 'photo', ' has,s have')} left the category since. "
                "The study keeps them, unless they are erased."
            )
        return said


def standings(study: Study) -> list[Standing]:
    latest = Audit.objects.filter(pool=OuterRef("pk")).order_by("-seen").values("pk")[:1]
    light = study.pools.defer("state", "looked", "queue", "suggested")
    pools = list(light.select_related("category").annotate(latest=Subquery(latest)))
    audits = {one.pool_id: one for one in Audit.objects.filter(pk__in=[p.latest for p in pools])}
    return [Standing(study, pool, audits.get(pool.pk)) for pool in pools]


def verdicts(study: Study) -> list[str]:
    """Each pool's, with what has happened to it, and its name if there are several."""
    every = standings(study)
    said = (" ".join(filter(None, [one.verdict, one.warning, *one.notices()])) for one in every)
    names = (f"{one.pool.category.name}: " if every[1:] else "" for one in every)
    return [name + words for name, words in zip(names, said, strict=True)]


def preparation(study: Study) -> Preparing | None:
    """The job that prepares the study, unless it is done."""
    job = Preparing.objects.filter(study=study).order_by("pk").last()
    return job if job and job.status != Job.Status.DONE else None
