import json

import pytest
from django.core.files.base import ContentFile

from flashcards.library.display import card_payloads
from flashcards.library.media import add_media
from flashcards.rendering.styles import native_style
from tests.factories import make_note


def shown(learner, front):
    return card_payloads(learner=learner, cards=make_note(learner, front).cards.all())[0]


def store(learner, name, content=b"x"):
    return add_media(learner=learner, name=name, file=ContentFile(content))


def test_many_cards_take_no_more_queries_than_one(learner, django_assert_num_queries):
    for number in range(12):
        note = make_note(learner, f'<img src="{number}.png">', tags=[f"t{number}"])
    note.note_type.templates[0]["back"] = "{{Tags}}"
    note.note_type.save()
    cards = list(learner.cards.select_related("note__note_type", "deck").order_by("pk"))

    with django_assert_num_queries(2):
        payloads = json.loads(json.dumps(card_payloads(learner=learner, cards=cards)))

    assert [card["answer"]["html"] for card in payloads] == [f"t{n}" for n in range(12)]


def test_only_the_learner_s_own_files_get_an_address(learner, stranger):
    store(learner, "é b.png")
    store(stranger, "theirs.png")

    media = shown(learner, '<img src="é%20b.png"><img src="theirs.png">')["media"]

    assert list(media) == ["é%20b.png"]
    assert media["é%20b.png"].startswith("/media/%C3%A9%20b.png?v=")


def test_a_style_sheet_brings_its_fonts(learner):
    store(learner, "_look.css", b"@font-face { src: url(_serif.ttf) }")
    store(learner, "_serif.ttf")

    media = shown(learner, 'a<link rel="stylesheet" href="_look.css">')["media"]

    assert list(media) == ["_look.css", "_serif.ttf"]


def test_latex_without_its_picture_is_drawn(learner):
    assert "<msup>" in shown(learner, "[$]x^2[/$]")["question"]["html"]


def test_another_file_of_the_same_name_changes_no_card(learner):
    first, again, other = (store(learner, "../a[1].PNG", data) for data in (b"1", b"1", b"2"))

    assert first == again
    assert (first.name, other.name) == ("a1.png", f"a1-{other.sha1[:16]}.png")


@pytest.mark.parametrize(
    ("css", "kept"),
    [
        (
            ".card { font-family: Arial; text-align: left; color: black }",
            ".card { text-align: left}",
        ),
        (".card { font-family: serif }", ".card { font-family: serif }"),
        (".card { color: black; background: ivory }", None),
        (".card { color: black } b { color: navy }", None),
    ],
)
def test_only_a_look_that_nobody_chose_gives_way_to_the_site_s(css, kept):
    assert native_style(css) == kept
