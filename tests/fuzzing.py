"""Feeds Cairn's own parsers seeded nonsense, in a process with caps on its time and memory.

Run by `test_fuzzing.py` through `cairn shell`. A crash, a hang or a blow-up ends the process.
"""

import io
import random
import resource
import signal
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from django.contrib.auth.models import User
from django.utils import timezone

from flashcards.errors import Refused
from flashcards.rendering import Layout, card_ordinals, media_names, plain_text, render_card
from flashcards.search import find_cards
from flashcards.transfer.imports import import_now
from tests.factories import make_note
from tests.packages import card, note, write_package

MOST_BYTES = 2 * 1024**3
# A search is given up after five seconds.
MOST_CPU_SECONDS = 8

MARKUP = """{{ }} {{F}} {{#F}} {{^F}} {{/F}} {{cloze:F}} {{hint:F}} {{type:F}} {{furigana:F}}
    {{FrontSide}} {{tts|en_US:F}} {{c1:: {{c2:: {{c1,2:: :: < > <b> </b> <img|src=" " <!-- -->
    <style> <script> [ ] [sound: [$] [/$] [latex] \\( \\) \\[ \\] \\ce{ \\frac{ { } ^ _ &# &amp; ;
    image-occlusion:rect:left=.1:top= image-occlusion:polygon:points= 1e999 9 a | 犬 é"""
SEARCH = r"""( ) " - \ * _ : | or and a re: nc: w: deck: tag: Front: Front:re: is:due prop:ivl>
    prop:r< rated: added: cid: nid: card: note: flag: dupe: 9 99999999999 . , 犬 é"""
EXPRESSION = r"( ) (?: (?= (?<= (?i) [ ] [^ a a* a+ .* + * ? {9} {99,} {e} \1 \b \p{L} \X ^ $ ¦"
VALUES = [None, -1, 0, 1, 5, 2**31, 2**53, 2**63 - 1, -(2**63), 1e300, "", "x", "\0", "{", b"\xff"]


def pumped(chance, alphabet):
    """Runs of a few pieces, some repeated very often: what finds a parser's slow path."""
    pieces = [piece.replace("|", " ").replace("¦", "|") for piece in alphabet.split()]
    often = chance.choice([3, 40, 400, 3000])
    return "".join(
        "".join(chance.choices(pieces, k=chance.randint(1, 3))) * chance.choice([1, 1, often])
        for _ in range(chance.randint(1, 5))
    )


def cards(chance, learner):
    template = {"name": "One", "front": pumped(chance, MARKUP), "back": pumped(chance, MARKUP)}
    if chance.random() < 0.6:
        template["front"] = chance.choice(["{{F}}", "{{cloze:F}}", "{{cloze:F}}{{type:cloze:F}}"])
    kind, field = chance.choice(["standard", "cloze", "occlusion"]), pumped(chance, MARKUP)
    layout = Layout("Kind", kind, [{"name": "F"}], [template], pumped(chance, MARKUP))
    render_card(layout, [field], 0)
    card_ordinals(layout, [field])
    plain_text(field)
    media_names(field)


def searches(chance, learner):
    expression = f'"re:{pumped(chance, EXPRESSION)}"'
    query = chance.choice([expression, pumped(chance, SEARCH)])
    with suppress(Refused):
        find_cards(learner=learner, query=query, now=timezone.now()).count()


def packages(chance, learner):
    def spoiled(row, columns):
        return row | {name: chance.choice(VALUES) for name in chance.sample(columns.split(), 2)}

    key = chance.randrange(2**40)
    rows = (
        [
            spoiled(note(key, "a", "b"), "guid mod tags flds unused unused2"),
            note(key + 1, "c", "d"),
        ],
        [
            spoiled(card(key + n, type=2, queue=2), "ord type queue due ivl factor reps odue data")
            for n in range(2)
        ],
        [spoiled({"id": key, "cid": key}, "id ease ivl lastIvl factor time type")],
    )
    with tempfile.TemporaryDirectory() as folder:
        path = write_package(Path(folder) / "a.apkg", *rows, media={"a.png": b"picture"})
        if chance.random() < 0.3:
            path.write_bytes(with_damage_inside(path, chance))
        job = import_now(learner=learner, path=path)
    # Only a fault that is not a refusal is tried again.
    assert job.attempts == 1, job.message


def with_damage_inside(path, chance):
    packed = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            content = bytearray(old.read(name))
            used = [place for place, byte in enumerate(content) if byte]
            for place in chance.sample(used, chance.choice([0, 1, 2])):
                content[place] = chance.randrange(256)
            new.writestr(name, content)
    return packed.getvalue()


def run(rounds, first=0):
    learner = User.objects.create(username=f"fuzzer{first}").learner
    for text in ("a" * 5000 + "!", "ab " * 2000, "犬é"):
        make_note(learner, text, tags=["a"])
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    for seed in range(first, first + rounds):
        for target in (cards, searches, packages):
            print(target.__name__, seed, file=sys.stderr, flush=True)
            # Left unhandled, this signal ends even a process that is stuck in C.
            signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
            target(random.Random(seed), learner)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(3 * rounds)
