"""What a reader sees of a piece of HTML, as one line."""

import re
from html.parser import HTMLParser

LINE_BREAKING = {"br", "hr", "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr"}
CELLS = {"td", "th"}
WITHOUT_CONTENT = {"br", "hr", "img", "wbr", "link", "meta", "input"}
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def visible_text(markup: str) -> str:
    """Lines and a list's items are divided by semicolons, unless they end in punctuation."""
    reader = _Reader()
    reader.feed(markup.replace("<![", "<!"))  # older Pythons raise on a malformed marked section
    reader.close()
    lines = list(dict.fromkeys(filter(None, (" ".join(line.split()) for line in reader.lines))))
    ended = [line if line.endswith((":", ",", ";")) else f"{line};" for line in lines[:-1]]
    return " ".join(ended + lines[-1:])


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]
        self.open: list[tuple[str, bool]] = []  # each element's tag, and whether it is hidden

    @property
    def is_hidden(self) -> bool:
        return bool(self.open) and self.open[-1][1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        hides = "hidden" in given or HIDING_STYLE.search(given.get("style") or "")
        if tag not in WITHOUT_CONTENT:
            self.open.append((tag, self.is_hidden or tag in ("style", "script") or bool(hides)))
        self._divide(tag)

    def handle_endtag(self, tag: str) -> None:
        self._divide(tag)
        for depth in reversed(range(len(self.open))):
            if self.open[depth][0] == tag:
                del self.open[depth:]  # with any inside it that were never closed
                break

    def handle_data(self, data: str) -> None:
        if not self.is_hidden:
            self.lines[-1] += data

    def _divide(self, tag: str) -> None:
        if tag in CELLS:
            self.handle_data(" ")
        elif tag in LINE_BREAKING and not self.is_hidden:
            self.lines.append("")
