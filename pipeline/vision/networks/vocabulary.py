"""Cutting text into a network's tokens.

Loading a vocabulary for a hundred languages takes two seconds and 400 MB. A text can only use the
entries that are parts of it, so they are kept in a small database, and just those are loaded.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tokenizers import Tokenizer
from tokenizers.models import BPE

LONGEST_TOKEN = 32  # characters
SPACE = "▁"
# Tokens for the bytes of a character that has none of its own. A tab stands for itself.
BYTES = ["\t", *(f"<0x{byte:02X}>" for byte in range(256))]
AMONG = "IN (SELECT value FROM json_each(?))"


def write_vocabulary(tokenizer_file: Path, file: Path) -> None:
    model = json.loads(tokenizer_file.read_bytes())["model"]
    merges = ((left + right, rank, left) for rank, (left, right) in enumerate(model["merges"]))
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE tokens (text PRIMARY KEY, id) WITHOUT ROWID")
        database.execute(
            "CREATE TABLE merges (text, rank, start, PRIMARY KEY (text, rank)) WITHOUT ROWID"
        )
        database.executemany("INSERT INTO tokens VALUES (?, ?)", model["vocab"].items())
        database.executemany("INSERT INTO merges VALUES (?, ?, ?)", merges)


def token_ids(file: Path, text: str) -> list[int]:
    text = text.replace(" ", SPACE)
    sizes = range(1, LONGEST_TOKEN + 1)
    parts = {text[start : start + size] for start in range(len(text)) for size in sizes}
    wanted = [json.dumps([*parts, *BYTES], ensure_ascii=False)]
    with closing(sqlite3.connect(file)) as database:
        ids = dict(database.execute(f"SELECT text, id FROM tokens WHERE text {AMONG}", wanted))
        query = f"SELECT text, start FROM merges WHERE text {AMONG} ORDER BY rank"
        merges = [(start, made[len(start) :]) for made, start in database.execute(query, wanted)]
    model = BPE({token: place for place, token in enumerate(ids)}, merges, byte_fallback=True)
    in_order = list(ids.values())
    return [in_order[place] for place in Tokenizer(model).compile().encode(text).ids]
