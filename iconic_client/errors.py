"""What the client raises."""


class IconicError(Exception):
    """One sentence, which is the site's own if it refused. `status` and `code` then say how."""

    def __init__(self, sentence: str, status: int | None = None, code: str = "") -> None:
        super().__init__(sentence)
        self.status, self.code = status, code

    def _render_traceback_(self) -> list[str]:
        """For Jupyter, where the client's own frames would bury the sentence."""
        import traceback

        frames = traceback.extract_tb(self.__traceback__)
        theirs = [one for one in frames[1:] if "iconic_client" not in one.filename]
        return ["".join(traceback.format_list(theirs)).rstrip(), f"IconicError: {self}"]


class Unreachable(IconicError):
    """The site gave no whole answer, even when asked again."""
