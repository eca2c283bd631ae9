"""Getting the user's word before `iconic start` downloads weights."""

import os
import sys
from collections.abc import Callable, Sequence

from django.conf import settings

from pipeline.methods.readiness import network_methods, readiness
from pipeline.vision.networks.weights import WeightsSource


def agree_downloads(agreed: bool | None, say: Callable[[str], None]) -> Sequence[WeightsSource]:
    """What to download for the best method that the user will have.

    `agreed` is their answer in advance, if they gave one. A typed “no” is remembered.
    """
    record = settings.DATA_DIR / "declined-downloads"
    declined = record.read_text().split() if record.exists() else []
    for method in network_methods():
        weights = readiness(method)
        if weights.fault:
            say(f"{method.name} is left out. {weights.fault}")
        elif weights.is_ready or agreed:
            return weights.missing
        elif agreed is None and method.name not in declined:
            offer = f"{method.name} gives better picks, after one download of {weights.download}."
            if not can_ask():
                say(f"{offer} To get it: iconic start --download")
                agreed = False  # one offer is enough
                continue
            say(f"{offer} Download it? [y/N]")
            answer = sys.stdin.readline()
            if answer.strip().lower() in ("y", "yes"):
                return weights.missing
            if answer:  # Ctrl-D is no answer
                declined.append(method.name)
                record.write_text("\n".join(declined))
                say("You will not be asked again. To download later: iconic start --download")
    return ()


def can_ask() -> bool:
    """Reading the terminal would suspend a command that a shell runs in the background."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # it is not the controlling terminal, so no shell is involved
        return True
