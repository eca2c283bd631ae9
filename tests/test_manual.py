"""The commands in the manual's `sh` blocks, page by page, on a small site of drawn photos."""

import re
import shlex
import shutil
from contextlib import redirect_stdout
from itertools import filterfalse, pairwise
from pathlib import Path

import pytest
from django.core.management import call_command, get_commands, load_command_class

from tests.evaluation.kinds.comparison.support import noise
from tests.support import make_category, make_run, write_photos

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CATEGORIES = ("tulip", "toadstool", "sailboat")

# A command of ours that matches one of these still has its options parsed.
NOT_RUN = {
    r"^(git clone|cd|make|source) ": "sets up the checkout that this test runs in",
    r"^iconic (start|serve|worker)\b": "runs until it is stopped; see test_whole_loop.py",
    r"^iconic (judge|compare|label) ": "runs until it is stopped; see test_guide.py",
    r"^iconic add (commons|inaturalist|flickr):": "needs the network; see test_searches.py",
    r"\biconic (run .*--method deep|refit-deep)\b": "downloads weights; see test_deep.py",
    r"^iconic find ": "downloads weights; see test_find.py",
    r"^iconic run .*--method named": "downloads weights; see test_named.py",
    r"^(export|unzip) ": "is the shell's own, or the system's",
    r" DATA/": "needs the public data",
    r"\bpython -m (benchmarks\.|venv )|\bpip install ": "is a benchmark, or installs a peer",
}


def commands_in(page):
    blocks = re.findall(r"^ *```(?:sh|bash|shell)\n(.*?)^ *```", page.read_text(), re.S | re.M)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def is_excused(words):
    return any(re.search(pattern, " ".join(words)) for pattern in NOT_RUN)


def pages_with(wanted):
    found = [page for page in PAGES if any(map(wanted, commands_in(page)))]
    return pytest.mark.parametrize("page", found, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def reader(transactional_db, jobs_in_process, tmp_path, monkeypatch):
    """A site with photos and picks, and a working folder with the files that the manual names."""
    for name in CATEGORIES:
        category = make_category(name, 12)
        for shift, method in enumerate(("full", "random")):
            make_run(category, method, list(category.pool())[shift * 3 :], picks=5)
    monkeypatch.chdir(tmp_path)
    write_photos(tmp_path / "photos", CATEGORIES, 14)
    write_photos(tmp_path / "picks" / "mine", CATEGORIES, 12)
    shutil.make_archive("my-picks", "zip", "picks")
    shutil.make_archive("tulips", "zip", "photos/tulip")
    rows = [f"{path.parent.name},{path}\n" for path in Path("photos").glob("*/*")]
    Path("pools.csv").write_text("category,file\n" + "".join(rows))
    for at, model in enumerate(("ours", "base")):
        Path("outputs", model).mkdir(parents=True)
        Path("outputs", model, "1.png").write_bytes(noise(at))
    Path("prompts.csv").write_text("id,prompt\n1,A kite\n")
    Path("choices.csv").write_text("rater,category,method_a,method_b,choice\nr1,1,ours,base,a\n")


def run(words):
    """Run one line as a shell would, and check the file that it says it writes."""
    arguments, output = (words[:-2], words[-1]) if ">" in words else (words, "printed")
    with Path(output).open("w") as file, redirect_stdout(file):
        call_command(*arguments[1:])
    for word, following in pairwise(words):
        if word in (">", "-o", "--output", "--report"):
            assert Path(following).stat().st_size, f"{shlex.join(words)} wrote nothing"


@pages_with(lambda words: not is_excused(words))
def test_a_pages_commands_work_in_order(page, reader, commands, site):
    # These open a second database, which a test's process may not. The restore goes to a new site.
    apart = {"backup": commands, "restore": site}
    for words in filterfalse(is_excused, commands_in(page)):
        assert words[0] == "iconic", f"Say in NOT_RUN why “{shlex.join(words)}” cannot run"
        if words[1] in apart:
            apart[words[1]].run(*words[1:])
        else:
            run(words)


@pages_with(lambda words: words[0] == "iconic" and is_excused(words))
def test_commands_that_cannot_run_here_have_real_options(page):
    for program, name, *options in filter(is_excused, commands_in(page)):
        if program == "iconic":
            command = load_command_class(get_commands()[name], name)
            command.create_parser(program, name).parse_args(options)
