import pytest
from hypothesis import given
from hypothesis import strategies as st

from flashcards.search import SearchError, term_for, unescaped
from flashcards.search.filters import Refinable, branches
from flashcards.search.syntax import All, AnyOf, Not, Term, parse

SCRAPS = st.sampled_from([*'()"\\:-*_ \n', "or", "and", "OR", "a", "猫", "deck:", "re:", "  "])
NOISE = st.lists(SCRAPS, max_size=14).map("".join)
WORDS = st.text("abcé猫", min_size=1, max_size=3)
TREES = st.recursive(
    WORDS,
    lambda inner: (
        st.tuples(st.just("not"), inner) | st.tuples(st.sampled_from(["all", "any"]), inner, inner)
    ),
    max_leaves=8,
)


def shape(node):
    if isinstance(node, Term):
        return f"{node.key}={node.value}" if node.key else node.value
    if isinstance(node, Not):
        return ("not", shape(node.part))
    return ({All: "all", AnyOf: "any"}[type(node)], *map(shape, node.parts))


def written(tree):
    if isinstance(tree, str):
        return tree
    kind, *parts = tree
    if kind == "not":
        return f"(-{written(parts[0])})"
    return "(" + (" " if kind == "all" else " or ").join(map(written, parts)) + ")"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a b or c", ("any", ("all", "a", "b"), "c")),
        ("a AND (b Or c)", ("all", "a", ("any", "b", "c"))),
        ("-a -(b c)", ("all", ("not", "a"), ("not", ("all", "b", "c")))),
        ('"a b" "or" orange android', ("all", "a b", "or", "orange", "android")),
        ('deck:"A B" "deck:A B::C"', ("all", "deck=A B", "deck=A B::C")),
        ("well-known - x", ("all", "well-known", "-", "x")),
        (r"3\:30", r"3\:30"),
        ("猫　犬", ("all", "猫", "犬")),
        ("  ", ("all",)),
    ],
)
def test_a_search_is_read_as_anki_reads_it(query, expected):
    assert shape(parse(query)) == expected


@pytest.mark.parametrize(
    ("query", "start", "mistake"),
    [
        ('dog "a cat', 4, '"'),
        ("a (b (c) d", 2, "("),
        ("a b) c", 3, ")"),
        ("a () b", 3, ")"),
        ("or a", 0, "or"),
        ("a or and b", 5, "and"),
        ("a b or", 4, "or"),
        ('a ""', 2, '""'),
        ("a :b", 2, ":b"),
        ("a\\", 1, "\\"),
        ("a\0b", 1, "\0"),
        ("(" * 21 + "a" + ")" * 21, 20, "("),
        ("a " * 300 + "last", 600, "last"),
        ("a" * 20_002, 20_000, "aa"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_error_points_at_the_mistake(query, start, mistake):
    with pytest.raises(SearchError) as caught:
        parse(query)
    assert (caught.value.start, caught.value.split(query)[1]) == (start, mistake)


@given(TREES)
def test_any_tree_survives_being_written_and_read(tree):
    assert shape(parse(written(tree))) == tree


def mistake_in(query):
    try:
        parse(query)
    except SearchError as error:
        return error
    return None


@given(NOISE | st.text(max_size=20))
def test_any_text_is_read_or_has_a_mistake_inside_it(query):
    error = mistake_in(query)
    assert error is None or 0 <= error.start < error.end <= len(query)


@given(NOISE.filter(bool))
def test_any_name_can_be_written_as_a_term(name):
    term = parse(term_for("deck", name))
    assert (term.key, unescaped(term.value)) == ("deck", name)


@given(NOISE | TREES.map(written))
def test_tapping_a_filter_always_gives_a_valid_search(query):
    search = Refinable(query)
    for term in ["is:due", *search.spans]:
        assert mistake_in(search.toggled(term)) is None


@pytest.mark.parametrize(
    ("query", "term", "expected"),
    [
        ("dog", "is:due", "dog is:due"),
        ("dog is:due cat", "is:due", "dog cat"),
        ("-flag:0 dog", "-flag:0", "dog"),
        ("dog or cat", "is:due", "(dog or cat) is:due"),
        ("dog or is:due", "is:due", "(dog or is:due) is:due"),
    ],
)
def test_a_filter_narrows_the_whole_search_and_a_second_tap_lifts_it(query, term, expected):
    assert Refinable(query).toggled(term) == expected


def test_tags_are_offered_as_a_tree_even_without_their_ancestors():
    names = ["med::heart::valves", "Med::lung", "art"]

    def offered(**where):
        return [(branch.label, branch.has_children) for branch in branches(names, **where)]

    assert offered() == [("art", False), ("med", True)]
    assert offered(under="MED") == [("heart", True), ("lung", False)]
    assert offered(containing="VALV") == [("med::heart::valves", False)]
