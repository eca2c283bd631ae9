"""Making and finding studies."""

from typing import TYPE_CHECKING, Any, Literal

from iconic_client import uploads
from iconic_client.choices import Names, chosen
from iconic_client.comparisons import Material, Models, Prompts
from iconic_client.connection import Part
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath
from iconic_client.frames import frame_of
from iconic_client.sources import table_file
from iconic_client.study import Study, made_by

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["rating", "ranking", "pairs", "scales", "cleanup", "boxes"]

COLUMNS = ("id", "name", "kind", "status", "simulated", "imported", "created")


class Studies(Part):
    def compare(
        self,
        models: Models,
        prompts: "Prompts | None" = None,
        *,
        name: str | None = None,
        kind: Literal["pairs", "scales"] = "pairs",
        questions: Names = None,
        raters: int | None = None,
        draft: bool = False,
        encoding: str = "",
        **settings: Any,
    ) -> Study:
        """Open a study of models' images. It takes the other options of `create_study`.

        `models` gives each model's folder, archive, list of images or dict of them by prompt. Or
        it is one folder or archive of `model/id.png`, or a table of `prompt,model,file`.
        """
        asked = request(name, kind, questions=questions, raters=raters, **settings)
        sent = Material(self._connection, encoding).send(models, prompts)
        return self._create(asked | sent | {"encoding": encoding}, draft)

    def create_study(
        self,
        name: str | None = None,
        kind: Kind = "rating",
        *,
        categories: Names = None,
        methods: Names = None,
        raters: int | None = None,
        pages: int | None = None,
        recruiting: Literal["open", "invitation", "prolific", "connect"] | None = None,
        questions: Names = None,
        draft: bool = False,
        **settings: Any,
    ) -> Study:
        """Open a study of methods' picks or of whole pools, as `iconic study create` does.

        `settings` are what its `--set` takes, such as `take="pool"` or `practice=True`.
        """
        named = {"categories": categories, "methods": methods, "questions": questions}
        given = {"raters": raters, "pages": pages, "recruiting": recruiting}
        return self._create(request(name, kind, **named, **given, **settings), draft)

    def _create(self, asked: dict[str, Any], draft: bool) -> Study:
        study = made_by(self._connection, "studies", asked)
        return (study if draft else study.open()).prepare()

    def import_votes(
        self, name: str, votes: "AnyPath | pd.DataFrame", *, encoding: str = ""
    ) -> Study:
        """Make a closed study of votes that were collected elsewhere. Its columns tell its kind."""
        upload = uploads.send(self._connection, [table_file(votes, "votes")])
        asked = {"name": name, "votes": upload, "encoding": encoding}
        return made_by(self._connection, "vote-imports", asked)

    def study(self, name: str | int) -> Study:
        """By its name or its id."""
        if not isinstance(name, str):
            return Study(self._connection, int(name))
        for found in self._connection.items("studies", name=name):
            return Study(self._connection, found["id"])
        raise IconicError(f"There is no study “{name}”.")

    def studies(self) -> "pd.DataFrame":
        import pandas as pd

        frame = frame_of(self._connection.items("studies"), COLUMNS)
        return frame.assign(created=pd.to_datetime(frame["created"], utc=True, format="ISO8601"))


def request(name: str | None, kind: str, **options: Any) -> dict[str, Any]:
    asked: dict[str, Any] = {"name": name, "kind": kind}
    for option in ("categories", "methods", "questions"):
        asked[option] = chosen(options.pop(option, None)) or None
    for option in ("raters", "pages", "recruiting"):
        asked[option] = options.pop(option, None)
    return asked | {"settings": {key: as_setting(one) for key, one in options.items()}}


def as_setting(value: Any) -> Any:
    """The forms know a study by its name, and a run by its id."""
    return value.name if isinstance(value, Study) else getattr(value, "id", value)
