"""A made-up translation without Latin letters, so that any English on a page stands out."""

import re
from html.parser import HTMLParser

from evaluation.languages.texts import TEXTS
from evaluation.languages.words import keys_of

NAMES = list(TEXTS)
MARK = re.compile(r"ж(\d+)ж")
READ_OUT = {"alt", "title", "aria-label", "aria-description", "placeholder", "data-failure"}
# The same in every language: platforms, the letters on keys, and a rater's codes.
UNTRANSLATABLE = re.compile(r"Prolific|CloudResearch Connect|\b[A-Z]\b|\b[A-Z2-9]{8}\b|rater-\w+")


def translated(language):
    return {
        key: " ".join([f"ж{number}ж", *(f"{{{one}}}" for one in TEXTS[name].placeholders)])
        for number, name in enumerate(NAMES)
        for key in keys_of(name, language)
    }


class Reading(HTMLParser):
    """All that a page shows or reads out, but for the parts that it marks as the staff's."""

    def __init__(self, html):
        super().__init__()
        self.parts, self.skipped = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        is_staffs = tag != "html" and ("lang", "en") in attributes
        if tag in self.skipped or (not self.skipped and (is_staffs or tag == "script")):
            self.skipped.append(tag)
        elif not self.skipped:
            self.parts += [value for name, value in attributes if name in READ_OUT]

    def handle_endtag(self, tag):
        if tag in self.skipped:
            self.skipped.pop()

    def handle_data(self, data):
        if not self.skipped:
            self.parts.append(data)

    @property
    def english(self):
        return [
            one.strip() for one in self.parts if re.search("[A-Za-z]", UNTRANSLATABLE.sub("", one))
        ]

    @property
    def names(self):
        return {NAMES[int(number)] for part in self.parts for number in MARK.findall(part)}
