"""A form's list of categories to tick, which may be thousands long."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from pipeline.models import Category
from pipeline.views.numbers import number


class Ticks(forms.CheckboxSelectMultiple):
    """Django's own renders three templates for each box, which takes a second for 4,000."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        shared, ticked = dict(attrs or {}), set(self.format_value(value) or ())
        whole, each = flatatt({"id": shared.pop("id", None)}), flatatt(shared | {"name": name})
        boxes = format_html_join(
            "",
            '<div><label><input type="checkbox"{} value="{}"{}> {}</label></div>',
            (
                (each, pk, " checked" if str(pk) in ticked else "", text)
                for pk, text in self.choices
            ),
        )
        return format_html("<div{}>{}</div>", whole, boxes)


class Names(forms.models.ModelChoiceIterator):
    def __iter__(self) -> Any:
        return iter(self.queryset.values_list("pk", "name"))


class CategoriesField(forms.ModelMultipleChoiceField):
    widget, iterator = Ticks, Names
    default_error_messages = {
        "invalid_choice": "One of those categories has gone or has no photos now; choose again."
    }

    def _check_values(self, value: Iterable[Any]) -> QuerySet[Category]:
        """Django's own builds a query for each id, and fails on one that no database can hold."""
        ids = {number(str(pk)) for pk in value}
        assert self.queryset is not None
        if len(found := self.queryset.filter(pk__in=ids)) < len(ids):
            raise forms.ValidationError(self.error_messages["invalid_choice"], "invalid_choice")
        return found
