from typing import Any

from django import forms
from django.conf import settings

from pipeline.imports.contact import is_contact, known_contact
from pipeline.imports.searching import DEFAULT_COUNT, launch_search
from pipeline.models import Import
from pipeline.names import LONGEST_CATEGORY
from pipeline.sources.services import SERVICES
from pipeline.sources.services.base import Search
from pipeline.views.import_forms import category_field


class SearchForm(forms.Form):
    words = forms.CharField(
        label="Search for",
        max_length=LONGEST_CATEGORY,
        widget=forms.TextInput({"placeholder": "lighthouse"}),
    )
    service = forms.ChoiceField(
        label="Source",
        choices=[(service.name, service.label) for service in SERVICES.values()],
        initial="commons",
        widget=forms.RadioSelect,
    )
    key = forms.CharField(
        label="Flickr API key",
        required=False,
        max_length=200,
        help_text="Kept only until the import ends. Leave it empty if the operator has set one.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    contact = forms.CharField(
        label="Your e-mail or web address",
        required=False,
        max_length=200,
        help_text="Wikimedia asks for a way to reach whoever searches. It is sent only to them.",
        widget=forms.TextInput({"autocomplete": "email"}),
    )
    count = forms.IntegerField(
        label="Photos",
        min_value=1,
        initial=DEFAULT_COUNT,
        help_text="Up to 10,000 from Commons, and 100,000 from the others.",
    )
    category = category_field("the words name it")
    any_licence = forms.BooleanField(
        label="Include photos without an open licence",
        required=False,
        help_text="Open means public domain, CC0, CC BY, CC BY-SA or a like licence.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.WEB_CONTACT:
            del self.fields["contact"]
        else:
            self.fields["contact"].initial = known_contact

    def clean_contact(self) -> str:
        contact: str = self.cleaned_data["contact"]
        service = SERVICES.get(self.cleaned_data.get("service", ""))
        if service and service.needs_contact and not is_contact(contact):
            raise forms.ValidationError("Enter an address, such as ann@example.org.")
        return contact

    def launch(self) -> Import:
        given = self.cleaned_data
        contact = given.get("contact", "")
        search = Search(given["words"], given["count"], given["any_licence"], given["key"], contact)
        return launch_search(given["service"], search, given["category"])
