"""Choosing the photos to draw on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django import forms
from django.db.models import QuerySet

from evaluation.kinds import kind_of
from evaluation.kinds.cleanup.dataset import accepted
from evaluation.kinds.cleanup.forms import check_photo_count, photos_field
from evaluation.kinds.cleanup.pool.standing import standings
from evaluation.models import Study
from pipeline.boxes.precedence import not_yet_boxed
from pipeline.models import Box, Category, Photo
from pipeline.models.photos import own_or_sample
from pipeline.views.category_field import CategoriesField


@dataclass(frozen=True)
class BoxChoices:
    categories: Sequence[Category]
    subject: Literal["object", "sky"] = "object"
    photos: int = 100  # at most, in each category
    accepted_in: Study | None = None  # a clean-up
    again: bool = False  # photos that are done already are included

    def __post_init__(self) -> None:
        check_photo_count(self.photos)

    def by_category(self) -> Iterator[tuple[Category, list[Photo]]]:
        """Each category's photos to draw on, if it has any. Hashes put them in a random order."""
        belonging = known_to_belong(self.accepted_in) if self.accepted_in else set()
        for category in self.categories:
            pool: Any = self.candidates(category)
            if self.accepted_in:
                pool = [photo for photo in pool if (category.name, photo.image_id) in belonging]
            if photos := list(pool[: self.photos]):
                yield category, photos

    def candidates(self, category: Category) -> QuerySet[Photo]:
        pool = category.pool() if self.again else not_yet_boxed(category, self.subject)
        return pool.filter(image__fault="").order_by("image__sha256")


def known_to_belong(cleanup: Study) -> set[tuple[str, int]]:
    """Categories' names and image ids. A model's word counts only where its targets are proven."""
    kind = kind_of(cleanup)
    kind.catch_up(cleanup)
    proven = {one.pool.category.name for one in standings(cleanup) if one.is_met}
    return {
        (one.photo.category_today, one.photo.image)
        for one in accepted(kind.results(cleanup))
        if one.decided_by != "model" or one.photo.category in proven
    }


class BoxesForm(forms.Form):
    categories = CategoriesField(
        Category.objects.filter(pool_size__gt=0),
        error_messages={"required": "Choose a category. If there is none, add photos first."},
    )
    subject = forms.ChoiceField(
        label="Raters draw round",
        choices=[(Box.Subject.OBJECT, "The main object"), (Box.Subject.SKY, "The sky")],
        initial=Box.Subject.OBJECT.value,
        help_text="Sky teaches the composition model what stands out and yet is no object.",
    )
    photos = photos_field(BoxChoices.photos, "They are drawn at random from its pool.")
    accepted_in = forms.ModelChoiceField(
        Study.objects.filter(kind="cleanup", simulated=False),
        label="Only photos accepted in",
        to_field_name="name",
        required=False,
        empty_label="(any photo of the pool)",
        error_messages={"invalid_choice": "There is no clean-up study of that name."},
    )
    again = forms.BooleanField(label="Include photos that are done already", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["categories"]
        self.initial = {"categories": own_or_sample(field.queryset), **self.initial}
