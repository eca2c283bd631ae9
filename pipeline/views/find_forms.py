"""The forms of the search pages."""

from django import forms
from django.http import QueryDict

from pipeline.errors import UserError
from pipeline.models import Category
from pipeline.names import LONGEST_CATEGORY, plain_name
from pipeline.search.wanted import Wanted
from pipeline.search.words import LONGEST_WORDS
from pipeline.views.numbers import chosen_ids


class PoolsForm(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.order_by("is_sample", "sort_key").only("name", "is_sample"),
        required=False,
        label="Search in",
        empty_label="All pools",
        error_messages={"invalid_choice": "That category is no longer there; choose another."},
    )


class FindForm(PoolsForm):
    field_order = ["words"]
    words = forms.CharField(
        required=False,
        max_length=LONGEST_WORDS,
        label="A photo of",
        widget=forms.SearchInput({"placeholder": "dog on a beach, voilier, 猫…"}),
    )

    def clean_words(self) -> str:
        return plain_name(self.cleaned_data["words"])


class ListForm(PoolsForm):
    field_order = ["names"]
    names = forms.CharField(
        label="Categories to make, a line each",
        help_text="Say what their photos show, in any language.",
        widget=forms.Textarea({"placeholder": "dog\nred car\nsailing boat", "autofocus": True}),
    )


class SaveForm(forms.Form):
    """Its ticks name images, which outlast a photo's move to another pool."""

    name = forms.CharField(label="New category's name", max_length=LONGEST_CATEGORY)
    rest = forms.BooleanField(required=False, initial=True)

    def __init__(self, data: QueryDict | None, words: str) -> None:
        super().__init__(data, initial={"name": words})
        self.words = words
        self.ticked = chosen_ids(data, "image") if data else []
        self.shown = chosen_ids(data, "shown") if data else []

    def wanted(self) -> Wanted:
        most = None if self.cleaned_data["rest"] and self.words else 0
        if most == 0 and not self.ticked:
            raise UserError("Tick at least one photo.")
        return Wanted(self.cleaned_data["name"], self.words, most, self.ticked, self.shown)
