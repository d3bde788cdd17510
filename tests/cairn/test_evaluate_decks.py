import io
import json
import random

import pytest
from django.core.management import CommandError, call_command

HEADER = "userId,movieId,rating,timestamp"


def ratings():
    """Twelve people, each keeping to the odd films or the even ones."""
    return [
        (person, film, 5, time)
        for person in range(1, 13)
        for time, film in enumerate(random.Random(person).sample(range(person % 2, 40, 2), 10))
    ]


def evaluate(folder, rows, header=HEADER):
    films = [f'{n},"Film{n}, The",{"Drama" if n % 2 else "Comedy"}' for n in range(40)]
    (folder / "movies.csv").write_text("\n".join(["movieId,title,genres", *films]), "utf-8-sig")
    (folder / "ratings.csv").write_text("\n".join([header, *(",".join(map(str, r)) for r in rows)]))
    out = io.StringIO()
    call_command("evaluate", "decks", str(folder), "--out", str(folder / "out.json"), stdout=out)
    return json.loads((folder / "out.json").read_text()), out.getvalue()


def test_everyone_gets_ten_films_outside_those_known(tmp_path):
    lists, table = evaluate(tmp_path, [*ratings(), (99, 1, 4, 0)])

    assert all(f"| {name} |" in table for name in ("Content", "Collaborative", "Hybrid"))
    assert {len(set(ten)) for ten in lists.values()} == {10}
    assert "99" in lists
    assert not any(film in lists[str(who)] for who, film, _, time in ratings() if time < 8)
    assert all(film % 2 for film in lists["1"][:5])


def test_later_ratings_have_no_say(tmp_path):
    changed = [(who, film, 1 if time >= 8 else stars, time) for who, film, stars, time in ratings()]

    assert evaluate(tmp_path, changed)[0] == evaluate(tmp_path, ratings())[0]


def test_a_bad_file_is_named_with_its_fault(tmp_path):
    with pytest.raises(CommandError, match=r"neither ratings\.csv"):
        call_command("evaluate", "decks", str(tmp_path))
    with pytest.raises(CommandError, match=r"ratings\.csv, line 3"):
        evaluate(tmp_path, [(1, 1, 4, 0), (1, 2, "nan", 0)])
    with pytest.raises(CommandError, match="column named 'timestamp'"):
        evaluate(tmp_path, [(1, 1, 4)], "userId,movieId,rating")
