from django import forms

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
        help_text="Open means public domain, CC0, CC BY or CC BY-SA.",
    )

    def launch(self) -> Import:
        given = self.cleaned_data
        search = Search(given["words"], given["count"], given["any_licence"], given["key"])
        return launch_search(given["service"], search, given["category"])
