import pytest
from django.core.files.base import ContentFile

from flashcards.library.display import media_url
from flashcards.library.media import add_media
from flashcards.views.frames import offline_urls


def store(learner, name="a.ogg", content=b"0123456789"):
    return media_url(add_media(learner=learner, name=name, file=ContentFile(content)))


@pytest.mark.parametrize(
    ("asked", "status", "body", "described"),
    [
        ("bytes=0-1", 206, b"01", "bytes 0-1/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        ("bytes=8-99", 206, b"89", "bytes 8-9/10"),
        ("bytes=-3", 206, b"789", "bytes 7-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=0-1,4-5", 200, b"0123456789", None),
    ],
)
def test_a_part_of_a_sound_can_be_fetched(web, learner, asked, status, body, described):
    response = web.get(store(learner), headers={"Range": asked})

    assert (response.status_code, response.getvalue()) == (status, body)
    assert response.get("Content-Range") == described


def test_a_cached_file_serves_only_the_sign_in_that_fetched_it(web, learner, stranger):
    url = store(learner)
    mine = web.get(url)
    mine.getvalue()
    assert "private" in mine["Cache-Control"]
    assert "Cookie" in mine["Vary"]
    assert web.get(url, headers={"If-None-Match": mine["ETag"]}).status_code == 304

    web.force_login(stranger.user)
    assert web.get(url, headers={"If-None-Match": mine["ETag"]}).status_code == 404


@pytest.mark.parametrize(
    ("name", "content_type"),
    [
        ("a.svg", "image/svg+xml"),
        ("a.html", "application/octet-stream"),
        ("a.js", "application/octet-stream"),
        ("no-extension", "application/octet-stream"),
    ],
)
def test_no_upload_is_served_as_part_of_the_site(web, learner, name, content_type):
    response = web.get(store(learner, name))
    response.getvalue()

    assert response["Content-Type"] == content_type
    assert response["X-Content-Type-Options"] == "nosniff"
    assert response["Content-Security-Policy"].startswith("sandbox;")


def test_all_that_the_frame_needs_offline_exists(client, db):
    for url in offline_urls():
        response = client.get(url)
        assert response.status_code == 200, url
        assert response.getvalue()
