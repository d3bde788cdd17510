from collections.abc import Iterator
from typing import Any

from flashcards.bulk import chunks
from flashcards.models import FIELD_SEPARATOR, Card, Learner
from flashcards.rendering import render_card
from flashcards.search.listing import tags_of


def rendered_cards(learner: Learner, card_ids: list[int]) -> Iterator[dict[str, Any]]:
    """Both sides, as HTML, of cards that are already scoped to their owner, in the order given."""
    note_types = learner.note_types.in_bulk()
    of_card = ["pk", "note", "ordinal", "flag", "deck__name"]
    of_note = ["note__guid", "note__note_type", "note__content"]
    for ids in chunks(card_ids):
        rows = {
            row[0]: row for row in Card.objects.filter(pk__in=ids).values_list(*of_card, *of_note)
        }
        tags = tags_of(learner, {row[1] for row in rows.values()})
        for pk, note, ordinal, flag, deck, guid, note_type, content in filter(
            None, map(rows.get, ids)
        ):
            fields, about = content.split(FIELD_SEPARATOR), {"deck": deck, "tags": tags[note]}
            card = render_card(
                note_types[note_type], fields, ordinal, flag=flag, card_id=pk, **about
            )
            sides = {"question": card.question.html, "answer": card.answer.html}
            yield {"guid": guid, "ord": ordinal, **about, **sides}
