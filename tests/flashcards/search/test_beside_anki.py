"""The same searches on the same real decks, in Cairn and in Anki's own library."""

import random
import re

import pytest
from django.utils import timezone

from benchmarks.harness import import_into_anki
from flashcards import jobs
from flashcards.search import find_cards, term_for
from flashcards.transfer.imports import import_now
from tests.anki_library import old_collection

STATES = [
    *("is:new", "is:learn", "is:review", "is:suspended", "flag:0", "flag:1", "flag:3"),
    *("tag:none", "tag:*", "tag:_*", "deck:*", "deck:*::*", "card:1", "card:2", "card:3"),
    *("prop:reps>0", "prop:reps<=2", "prop:lapses!=0", "prop:ease>=2.5", "prop:ivl>=3"),
    *("rated:9999", "rated:9999:1", "rated:9999:3", "introduced:9999", "resched:9999"),
    *("is:due", "is:buried", "prop:due<0", "prop:due>=1", "prop:due!=0", "prop:rated<0"),
    *("added:9999", "added:1", "edited:9999", "<img", "[sound", "nofield:x", "*", "*:"),
    *(r"re:\d{3}", "re:^[A-M]", '"re:<(b|i)>"', "tag:re:[aeiou]$", "{{c2"),
]
# The sampler has a card for each way in which docs/finding.md says that Cairn differs on purpose.
MEANT_TO_DIFFER = {
    "made-sampler": {
        "prop:ivl>=3",  # A relearning card's interval is its short step.
        "introduced:9999",  # A card that was reset is new again.
        *("is:due", "deck:Cram"),  # Cards of a filtered deck are back in their own.
        *("*:", '"Example:_*"'),  # A field with only a line break is empty.
    }
}


def searches(anki, chance, left_out):
    notes = [anki.get_note(pk) for pk in anki.find_notes("")]
    markup = " ".join(
        re.findall(r"<[^>]*>|&\w+;|\[sound:", "".join(f for n in notes for f in n.fields))
    )
    prose = " ".join(re.sub(r"<[^>]*>", " ", field) for note in notes for field in note.fields)
    # Cairn matches words as they read, and Anki their HTML; these words are the same in both.
    words = sorted(
        word for word in set(re.findall(r"[a-z]{5,}", prose)) if word[1:4] not in markup.lower()
    )
    words = chance.sample(words, min(len(words), 8))
    terms = [*STATES, *re.findall(r"[一-龥]", prose)[:3]]
    for word in words:
        terms += [word.upper(), f"w:{word}", f"nc:{word}", f"{word[0]}_{word[2:]}", f"*:*{word}*"]
    terms += [term_for("deck", deck.name) for deck in anki.decks.all_names_and_ids()][:6]
    terms += [term_for("tag", tag) for tag in anki.tags.all()][:6]
    for model in {note.mid: note.note_type() for note in notes}.values():
        terms += [term_for("note", model["name"])]
        terms += [term_for("card", model["tmpls"][-1]["name"]), f'"{model["flds"][-1]["name"]}:_*"']
    terms += [f"nid:{notes[0].id}", f"cid:{notes[-1].card_ids()[0]}"]
    terms = [term for term in terms if term not in left_out]
    shapes = ["{} {}", "{} or {}", "-{} {}", "-({} or {}) or {}", "{} or {} and -{}"]
    return terms + [chance.choice(shapes).format(*chance.sample(terms, 3)) for _ in range(40)]


@pytest.mark.parametrize(
    "name", ["made-sampler", "stock-types", "gcse-chemistry", "latex-history", "media-history"]
)
def test_searches_find_the_cards_that_anki_finds(learner, shared, tmp_path, name):
    package = shared / f"data/decks/{name}.apkg"
    import_now(learner=learner, path=package)
    jobs.run(jobs.enqueue("index-notes", None).pk)
    learner.refresh_from_db()
    anki = old_collection(tmp_path / "collection.anki2")
    for model in anki.models.all():
        # Or else Anki renames the package's note types that share a name with its own.
        anki.models.update_dict(model | {"name": f"Unused {model['id']}"})
    import_into_anki(anki, package)
    rows = anki.db.all("SELECT c.id, guid, ord FROM cards c JOIN notes n ON n.id = c.nid")
    identity = {pk: (guid, ordinal) for pk, guid, ordinal in rows}

    differences = {}
    for query in searches(anki, random.Random(0), MEANT_TO_DIFFER.get(name, ())):
        theirs = {identity[pk] for pk in anki.find_cards(query)}
        cards = find_cards(learner=learner, query=query, now=timezone.now())
        ours = set(cards.values_list("note__guid", "ordinal"))
        if ours != theirs:
            differences[query] = f"{len(ours - theirs)} more, {len(theirs - ours)} fewer"
    anki.close()

    assert len(identity) == learner.cards.count() > 0
    assert not differences, "\n".join(map(str, differences.items()))
