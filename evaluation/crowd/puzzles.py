"""Proofs of work: a browser finds numbers that, after a puzzle's seed, have a low SHA-256."""

import hashlib
import secrets
from datetime import timedelta
from typing import NamedTuple

from django.core import signing

from evaluation.models import Study

LIFETIME = timedelta(hours=1)
PARTS = 8  # numbers to find. With one, the unluckiest of a hall would take six times the mean


class Puzzle(NamedTuple):
    seed: str  # 16 bytes, in hexadecimal
    tries: int  # the hashes that it takes, on average
    text: str  # both, signed
    parts: int = PARTS

    def is_solved_by(self, number: int) -> bool:
        digest = hashlib.sha256(bytes.fromhex(self.seed) + number.to_bytes(4)).digest()
        return int.from_bytes(digest[:4]) < 2**32 * PARTS / self.tries


def signer(study: Study) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"puzzle {study.code}")


def new_puzzle(study: Study, tries: int) -> Puzzle:
    seed = secrets.token_hex(16)
    return Puzzle(seed, tries, signer(study).sign(f"{seed}:{tries}"))


def solved(study: Study, proof: str) -> Puzzle | None:
    """The puzzle that a proof solves, if any. A proof is its text and the numbers, with commas."""
    text, *words = proof.split(",", PARTS)
    try:
        seed, tries = signer(study).unsign(text, LIFETIME).split(":")
        puzzle, numbers = Puzzle(seed, int(tries), text), set(map(int, words))
        is_solved = len(numbers) == PARTS and all(map(puzzle.is_solved_by, numbers))
    except (signing.BadSignature, ValueError, OverflowError):
        return None
    return puzzle if is_solved else None
