from django import forms
from django.http import QueryDict

from evaluation.kinds.cleanup.forms import PoolChoices
from pipeline.models import Category

LONGEST_WORDS = 200


class StartForm(forms.Form):
    """Nothing in it is required, so that one press starts."""

    words = forms.CharField(
        label="What belongs",
        required=False,
        max_length=LONGEST_WORDS,
        help_text="Such as “large and central dogs”. Left empty, it is the category's name.",
    )
    precision = forms.FloatField(
        required=False,
        initial=PoolChoices.precision,
        help_text="The share of the accepted photos that must belong.",
    )
    recall = forms.FloatField(
        required=False,
        initial=PoolChoices.recall,
        help_text="The share of those that belong that must be accepted.",
    )
    after = forms.IntegerField(required=False, widget=forms.HiddenInput)

    @classmethod
    def again(cls, posted: QueryDict, after: int | None) -> "StartForm":
        """With what was posted, and the defaults for what was not."""
        defaults = {name: field.initial for name, field in cls.base_fields.items()}
        return cls(defaults | posted.dict() | {"after": after})

    def choices(self, category: Category, download: bool) -> PoolChoices:
        given = self.cleaned_data
        targets = {name: given[name] for name in ("precision", "recall") if given[name] is not None}
        words = " ".join(given["words"].split())
        return PoolChoices(categories=[category], words=words, download=download, **targets)
