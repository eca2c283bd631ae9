"""A form's five places for questions, and filling them from a command's `--question`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from django import forms

from evaluation.kinds.comparison.questions import MOST_QUESTIONS, Question
from pipeline.errors import UserError
from pipeline.names import name_key, plain_name
from pipeline.wording import listed, shortened

PLACES = range(1, MOST_QUESTIONS + 1)
LONGEST_QUESTION, LONGEST_NAME = 500, 200
NAMED = re.compile(r"([\w-]{1,30}):\s+(.+)", re.S)


class QuestionsForm(forms.Form):
    """Its cleaned data has them as `questions`. A command gives `questions` as initial text."""

    ready: Sequence[Question]
    blank = Question("", "")
    shorthands = ("questions",)  # initial values that stand for other fields'

    hide_prompt = forms.NullBooleanField(required=False)  # for all questions at once, by command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        asked = [self.question_for(text) for text in self.initial.get("questions", ())]
        if len(asked) > MOST_QUESTIONS:
            raise UserError(f"A page can ask up to {MOST_QUESTIONS} questions; leave some out.")
        offered = [*(asked or self.ready), *[self.blank] * MOST_QUESTIONS]
        for place, question in zip(PLACES, offered, strict=False):
            fields = self.question_fields(question)
            for name in fields.keys() & self.initial.keys():  # a command's setting for all of them
                fields[name].initial = self.initial[name]
            fields["ask"].initial = place <= max(len(asked), 1)
            fields["ask"].widget.attrs["aria-label"] = f"Ask question {place}"
            fields["question"].widget.attrs |= {
                "aria-label": f"Question {place}",
                "data-ticks": f"id_ask_{place}",
                "placeholder": "A question of your own",
            }
            self.fields |= {f"{name}_{place}": field for name, field in fields.items()}

    def question_for(self, text: str) -> Question:
        """From a ready question's name, any text, or `name: text`."""
        text, ready = plain_name(text), {one.name: one for one in self.ready}
        if name_key(text) in ready:
            return ready[name_key(text)]
        if not text or (text.isalpha() and get_close_matches(text.lower(), ready, cutoff=0.8)):
            raise UserError(
                f"There is no ready question “{text}”; there are {listed(list(ready))}, "
                "or write out your own."
            )
        if named := NAMED.fullmatch(text):
            return replace(ready.get(name_key(named[1]), self.blank), name=named[1], text=named[2])
        like = next((one for one in self.ready if one.text == text), self.blank)
        return replace(like, name="", text=text)

    def question_fields(self, question: Question) -> dict[str, forms.Field]:
        return {
            "ask": forms.BooleanField(required=False),
            "question": forms.CharField(
                required=False, max_length=LONGEST_QUESTION, initial=question.text
            ),
            "heading": forms.CharField(
                required=False, max_length=30, initial=question.name, label="Its name in tables"
            ),
            "hide_prompt": forms.BooleanField(
                required=False, initial=question.hides_prompt, label="Hide the prompt"
            ),
        }

    def places(self) -> list[dict[str, forms.BoundField]]:
        names = self.question_fields(self.blank)
        return [{name: self[f"{name}_{place}"] for name in names} for place in PLACES]

    def question_at(self, place: int) -> Question:
        data = self.cleaned_data
        if not (text := plain_name(data[f"question_{place}"])):
            raise forms.ValidationError(f"Question {place} is empty; write it, or untick it.")
        name = plain_name(data[f"heading_{place}"]) or shortened(text, LONGEST_NAME)
        question = Question(name, text, hides := data[f"hide_prompt_{place}"])
        if hides and question.name == "match":
            raise forms.ValidationError(
                "Raters cannot judge the match to a hidden prompt; show it for that question."
            )
        return question

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if self.errors:
            return data
        data["questions"] = [self.question_at(place) for place in PLACES if data[f"ask_{place}"]]
        if not data["questions"]:
            raise forms.ValidationError("There is no question to ask; tick one or more.")
        names = [name_key(one.name) for one in data["questions"]]
        if twice := [name for name in names if names.count(name) > 1]:
            raise forms.ValidationError(
                f"Two questions are called “{twice[0]}”; rename one, or leave it out."
            )
        return data
