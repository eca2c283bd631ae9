"""`typical`: Tezuka and Maeda's aspect model of the colours in each photo's object region."""

import numpy as np
from django import forms

from pipeline.cache import measuring
from pipeline.methods.base import Method, selecting
from pipeline.methods.typical.colours import COLOUR_COUNTS, warm_up
from pipeline.methods.typical.page import browser
from pipeline.methods.typical.selection import select
from pipeline.vision.typical.fitting import Settings, passes_filter


class Parameters(forms.Form):
    picks = forms.IntegerField(initial=10, min_value=1, max_value=100)
    aspects = forms.IntegerField(
        initial=Settings.aspects, min_value=1, max_value=50, help_text="Colour schemes to look for."
    )
    alpha = forms.FloatField(
        initial=Settings.alpha,
        min_value=0,
        max_value=1,
        help_text="Drops this share of aspects, lowest entropy first.",
    )
    beta = forms.FloatField(
        initial=Settings.beta,
        min_value=0,
        max_value=1,
        help_text="Drops aspects from this share upwards; 1 drops none.",
    )
    rank_by = forms.IntegerField(
        initial=1, min_value=1, help_text="1 for the top aspect, 2 for the second, and so on."
    )
    starts = forms.IntegerField(
        initial=Settings.starts, min_value=1, max_value=100, help_text="Seeded starts of EM."
    )
    counting = forms.ChoiceField(
        initial="pixels", choices=[("pixels", "Pixels of each colour"), ("presence", "Presence")]
    )
    weighting = forms.ChoiceField(
        initial="contrast",
        choices=[("contrast", "Favour object colours"), ("none", "None, as in the paper")],
    )

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        ranks = np.arange(1, given["aspects"] + 1)
        kept = passes_filter(ranks, given["alpha"], given["beta"]).sum()
        if kept < given["rank_by"]:
            raise forms.ValidationError(
                f"The filter keeps {kept} of {len(ranks)} aspects, too few to rank by aspect "
                f"{given['rank_by']}; lower alpha, raise beta or ask for more aspects."
            )


METHOD = Method(
    name="typical",
    summary="Ranks photos by the colours that the pool's objects share. For things known by "
    "their colour, such as flowers. Quick.",
    stages=[
        measuring(
            "Colours",
            lambda run: COLOUR_COUNTS,
            lambda run: run.pool().values_list("image", flat=True),
        ),
        selecting("Aspects", select),
    ],
    parameters=Parameters,
    colour=4,
    warm_up=warm_up,
    template="pipeline/methods/typical.html",
    context=browser,
)
