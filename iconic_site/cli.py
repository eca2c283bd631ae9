"""The `iconic` command: Django's management entry point, with help that needs no start-up."""

# Only modules that Python has loaded or built in: see `ignore_working_folder`.
import gc
import os
import sys

# Our commands, under the headings that the help gives them.
COMMANDS = {
    "Do a whole job, and serve the site": {
        "start": "find the best photos of a folder, or of a drawn sample",
        "judge": "have people judge methods' picks, blind",
        "compare": "have people compare image models",
        "label": "label a dataset, alone or with a crowd",
    },
    "Get in": {
        "serve": "serve the site, with its queue and workers",
        "login": "print a single-use admin login link",
        "token": "print a new API token, or list and revoke them",
    },
    "Find iconic photos": {
        "add": "add photos from a folder, archive, manifest or web search",
        "find": "search photos by words, and save the matches as categories",
        "run": "run methods on categories and wait for their picks",
        "upload": "add your own method's picks, as a table or zip",
        "export": "write photos, picks or shortlists as CSV, or as a zip of files",
        "refit": "fit a new version of the composition model to boxes",
        "refit-deep": "fit deep's model to labelled boxes",
    },
    "Ask a crowd": {
        "study": "create, import or export a study",
        "boxes": "import people's boxes from a table or COCO JSON",
    },
    "Operate": {
        "backup": "write the database and photos to one file, while the site runs",
        "restore": "bring back a site from a backup",
        "delete": "delete a category, a run or a photo, and free its files",
        "readmit": "list the photos that are kept out, or let some in again",
        "move": "move photos to another category",
        "merge": "merge a category into another",
        "worker": "run workers alone, for another machine",
        "private": "serve the site for the Python client, which runs this itself",
    },
}
HELP = """\
usage: iconic COMMAND [options]

Find a category's best photos, judge methods blind, compare image models, or label a dataset.

{commands}

`iconic COMMAND --help` lists a command's options. Django's own commands work too."""


def help_text() -> str:
    sections = []
    for heading, commands in COMMANDS.items():
        lines = [f"  {name:10} {summary}" for name, summary in commands.items()]
        sections.append("\n".join([heading, *lines]))
    return HELP.format(commands="\n\n".join(sections))


def is_working_folder(path: str) -> bool:
    try:
        return os.path.samefile(path or os.curdir, os.curdir)  # noqa: PTH121
    except OSError:
        return False


def ignore_working_folder() -> None:
    """Import nothing from it, here or in any process started from here.

    A user's own `pipeline.py` or `random.py` would take the place of ours or Python's. An empty
    element of PYTHONPATH, as `PYTHONPATH=$PYTHONPATH:more` leaves, is enough to cause that.
    """
    if is_working_folder(os.path.dirname(os.path.dirname(__file__))):  # noqa: PTH120
        return  # it is where Iconic itself is installed
    given = os.environ["PYTHONPATH"].split(os.pathsep) if os.environ.get("PYTHONPATH") else []
    if any(map(is_working_folder, [sys.path[0], *given])):
        sys.path[:] = [path for path in sys.path if not is_working_folder(path)]
        kept = [path for path in given if not is_working_folder(path)]
        os.environ["PYTHONPATH"] = os.pathsep.join(kept)


def main() -> None:
    ignore_working_folder()
    import signal

    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(help_text())
        return
    if sys.argv[1:] == ["--version"]:
        from importlib.metadata import version

        print(version("iconic"))
        return

    # Names and tables are UTF-8 whatever the locale, here and in every process started from here.
    if sys.getfilesystemencoding() != "utf-8":
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Until one of our commands takes it over, Ctrl-C has nothing to tidy and needs no traceback.
    if is_ours := any(sys.argv[1] in commands for commands in COMMANDS.values()):
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    os.environ["DJANGO_SETTINGS_MODULE"] = "iconic_site.settings"
    # Work is spread over processes, and thread pools do not survive a worker's fork.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"

    from pipeline.errors import NO_MEMORY, UserError, is_out_of_memory
    from pipeline.jobs.startup import loading

    try:
        with loading():
            import django
            from django.core.management import execute_from_command_line

            if is_ours:  # Django's own may be given other settings
                django.setup()
        execute_from_command_line(["iconic", *sys.argv[1:]])
    except UserError as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        sys.exit(f"Error: {NO_MEMORY}")
    gc.freeze()  # or Python would go through every object once more as it exits
