import pytest
from anki.collection import Collection
from hypothesis import given, settings
from hypothesis import strategies as st

from flashcards.rendering import (
    Layout,
    Sound,
    Speech,
    TypedAnswer,
    card_ordinals,
    filled_ordinals,
    media_names,
    plain_text,
    rename_media,
    render_card,
    without_cloze,
)
from flashcards.rendering.template import rename_field


def layout(front="{{F}}", back="{{B}}", kind="standard", css=""):
    templates = [{"name": "One", "front": front, "back": back}]
    return Layout("Kind", kind, [{"name": "F"}, {"name": "B"}], templates, css)


def card(first, second="", ordinal=0, **parts):
    return render_card(layout(**parts), [first, second], ordinal)


def cloze_card(text, ordinal=0, front="{{cloze:F}}"):
    return card(text, ordinal=ordinal, front=front, back="{{cloze:F}}", kind="cloze")


@pytest.fixture(scope="module")
def anki(tmp_path_factory):
    collection = Collection(str(tmp_path_factory.mktemp("anki") / "collection.anki2"))
    yield collection
    collection.close()


def in_anki(anki, stock, front, back, fields, ordinal=0):
    model = anki.models.by_name(stock)
    names = {"F": model["flds"][0]["name"], "B": model["flds"][1]["name"]}
    template = model["tmpls"][0] | {
        "qfmt": rename_field(front, names),
        "afmt": rename_field(back, names),
    }
    note = anki.new_note(model)
    note.fields = fields
    return note.ephemeral_card(ordinal, custom_template=template).render_output()


PIECES = st.sampled_from(
    ["{{F}}", "{{ B }}", "{{{F}}", "{{text:B}}", "{{edit:F}}", "x", "}}", "<!-- {{F}} -->"]
)
TEMPLATES = st.recursive(
    st.lists(PIECES, max_size=3).map("".join),
    lambda inner: st.builds(
        "{0}{{{{{1}{2}}}}}{3}{{{{/{2}}}}}".format,
        inner,
        st.sampled_from("#^"),
        st.sampled_from("FB"),
        inner,
    ),
    max_leaves=5,
)
VALUES = st.sampled_from(["", " ", "<br>", "<div></div>", "a", "<b>b</b>", "{{B}}"])
DELETIONS = st.recursive(
    st.sampled_from(["a", "b c", "<i>d</i>"]),
    lambda inner: st.one_of(
        st.builds("{} {}".format, inner, inner),
        st.builds(
            "{{{{c{}::{}{}}}}}".format,
            st.sampled_from(["1", "2", "1,3"]),
            inner,
            st.sampled_from(["", "::hint"]),
        ),
    ),
    max_leaves=6,
)


@given(front=TEMPLATES, first=VALUES, second=VALUES)
def test_conditions_and_filters_agree_with_anki(anki, front, first, second):
    theirs = in_anki(anki, "Basic", front, "{{FrontSide}}!", [first, second])
    ours = card(first, second, front=front, back="{{FrontSide}}!")

    blank = "card is blank" in theirs.question_text
    assert bool(ours.error) == blank
    assert filled_ordinals(layout(front), [first, second]) == ([] if blank else [0])
    assert blank or ours.answer.html == theirs.answer_text


@given(text=DELETIONS, ordinal=st.integers(0, 2))
def test_nested_and_shared_deletions_agree_with_anki(anki, text, ordinal):
    theirs = in_anki(anki, "Cloze", "{{cloze:F}}", "{{cloze:F}}", [text, ""], ordinal)
    ours = cloze_card(text, ordinal)

    assert bool(ours.error) == ("No cloze" in theirs.question_text)
    if not ours.error:
        assert plain_text(ours.question.html) == plain_text(theirs.question_text)
        assert ours.answer.html == theirs.answer_text


MARKUP = ["{{", "}}", "{{c1::", "::", "{{#F}}", "{{/F}}", "{{F}}", "<", "<a b='", "<!--", "[", "]"]
MARKUP += ["\\(", "\\)", "\\ce{", "}", "[$]", "[/$]", "[sound:", "&#", "^", "image-occlusion:", "é"]
SOUP = st.lists(st.sampled_from(MARKUP), max_size=25).map("".join)


@settings(max_examples=300)
@given(template=SOUP, field=SOUP, kind=st.sampled_from(["standard", "cloze"]))
def test_any_card_renders_or_says_why(template, field, kind):
    rendered = card(field, front="{{furigana:cloze:F}}{{F}}", back=template, kind=kind)

    assert rendered.question.html or not field or kind == "cloze"
    assert rendered.error == "" or "card-error" in rendered.answer.html


@pytest.mark.parametrize("piece", [*MARKUP, "a", "a[", "url(", "<img src=", "[anki:tts ", "9"])
def test_a_long_run_of_unclosed_markup_is_read_once(piece):
    """A pattern that started again at each opener would not finish."""
    field = "x&#" + piece * 30_000

    assert plain_text(field).startswith("x") or "image" in piece
    assert card(field, front="{{furigana:F}}{{F}}", back=field).question.html
    assert media_names(field) == [] or piece in ("url(", "<img src=")


@pytest.mark.parametrize(
    ("front", "named"),
    [
        ("{{F}}{{Missing}}", "Missing"),
        ("{{F}}{{#B}}{{Missing}}{{/B}}", "Missing"),
        ("{{#F}}{{F}}", "{{/F}}"),
        ("{{F}}{{/B}}", "{{/B}}"),
        ("{{#F}}" * 200 + "{{/F}}" * 200, "too deeply"),
        ("{{" + "hint:" * 50 + "F}}", "too many filters"),
        ("{{F}}" * 20_000, "too large"),
    ],
    ids=range(7),
)
def test_a_broken_template_names_its_fault(front, named):
    assert named in card("a" * 1000, front=front).error


def test_other_delimiters_apply_only_from_the_start():
    assert card("a", front="{{=<% %>=}}<%F%> {{B}}").question.html == "a {{B}}"


def test_the_front_s_sounds_are_not_replayed_on_the_back():
    rendered = card("[sound:a&amp;b.mp3]", "[sound:c.ogg]", back="{{FrontSide}}{{B}}")

    assert rendered.question.sounds == (Sound("a&b.mp3"),)
    assert rendered.answer.sounds == (Sound("c.ogg"),)
    assert rendered.answer.html.count("data-play") == 2


def test_speech_keeps_its_place_among_sounds_and_shows_no_text():
    rendered = card("<b>hola</b>", "[sound:a.mp3]", front="{{tts es_ES speed=0.8 voices=A:F}}{{B}}")

    assert rendered.question.sounds == (Speech("hola", "es-ES", ("A",), 0.8), Sound("a.mp3"))
    assert "hola" not in rendered.question.html


def test_a_hidden_deletion_gives_nothing_away():
    rendered = cloze_card(r"{{c1::[sound:answer.mp3] \(x\)}} is it")

    assert rendered.question.sounds == ()
    assert plain_text(rendered.question.html) == "[...] is it"


def test_a_typed_answer_is_the_field_s_words():
    rendered = card("q", "<b>café</b>&nbsp;[sound:a.mp3]", front="{{F}}{{type:nc:B}}")
    deletions = cloze_card("{{c1::a}} {{c2::b}} {{c1::c::hint}}", front="{{type:cloze:F}}")

    assert rendered.typed == TypedAnswer("café", ignore_accents=True)
    assert deletions.typed == TypedAnswer("a, c")


def test_cloze_numbers_may_have_gaps_and_a_note_always_has_a_card():
    kind = layout(kind="cloze")

    assert card_ordinals(kind, ["{{c3::a}} {{c0::b}}", "{{c1,900::c}}"]) == [0, 2, 499]
    assert (filled_ordinals(kind, ["a", ""]), card_ordinals(kind, ["a", ""])) == ([], [0])


@pytest.mark.parametrize(
    ("field", "scripts", "remote"),
    [
        ("<script>1</script>", True, False),
        ('<b onclick="go()">a</b>', True, False),
        ("<!-- <script>1</script> --> carry on=1", False, False),
        ("<IMG SRC=https://example.org/a.png>", False, True),
        ('<a href="https://example.org/a.png">a</a>', False, False),
    ],
)
def test_scripts_and_remote_pictures_are_noticed(field, scripts, remote):
    rendered = card(field, "b", front="{{F}}{{hint:B}}")

    assert (rendered.has_scripts, rendered.has_remote_images) == (scripts, remote)


def test_media_is_found_in_fields_scripts_and_styles():
    rendered = card(
        "<img alt='src=no' src='a &amp; b.png'><img src=data:x><script>get('_words.json')</script>",
        css="@font-face { src: url('_font.ttf') }",
    )

    assert rendered.media == ("a & b.png", "_words.json", "_font.ttf")


def test_renaming_media_changes_only_the_reference():
    field = "a.png <IMG class=x src=a.png >[sound:a.png]<img src='b.png'>"

    assert rename_media(field, {"a.png": "c d.png"}) == (
        "a.png <IMG class=x src=\"c d.png\" >[sound:c d.png]<img src='b.png'>"
    )


def test_renaming_a_field_follows_it_through_filters_and_conditions():
    source = "F {{# F }}{{hint:F}}{{/F}} {{FF}} {{B}}"

    assert rename_field(source, {"F": "B", "B": "F"}) == "F {{# B }}{{hint:B}}{{/B}} {{FF}} {{F}}"


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("H<sub>2</sub>O<br>is&nbsp;wet", "H2O is wet"),
        ("1 < 2 &amp; <b title='>'>3</b>", "1 < 2 & 3"),
        ("<style>p {}</style><!-- x -->e\u0301", "é"),
        ('<img src="a.png">[sound:b.mp3]', "a.png b.mp3"),
    ],
)
def test_plain_text(field, text):
    assert plain_text(field) == text


def test_without_cloze_keeps_the_words():
    assert without_cloze("{{c1::a {{c2::b::hint}}}} {{c3::open") == "a b {{c3::open"
