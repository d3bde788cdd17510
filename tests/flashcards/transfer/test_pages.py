import zipfile
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from flashcards import jobs
from flashcards.exchange import limits
from tests.factories import make_note
from tests.packages import note


def upload(path):
    return SimpleUploadedFile(path.name, path.read_bytes())


def test_an_uploaded_package_is_imported_in_the_background(web, learner, package):
    page = web.post(reverse("import"), {"file": upload(package([note(1, "a", "b")]))})["Location"]
    waiting = web.get(page).text

    jobs.run(learner.jobs.get(kind="import").pk)

    assert "<progress" in waiting
    assert "Import finished" in web.get(page).text
    assert not learner.parcels.exists()


def test_pasted_text_is_previewed_and_imported_as_mapped(web, learner):
    page = web.post(reverse("import"), {"text": "dog,<script>,x\r\ncat,gato,y"})["Location"]
    preview = web.get(page).text

    web.post(page, {"roles": ["back", "front", "skip"], "deck": "Mine", "start": ""})
    jobs.run(learner.jobs.get(kind="import").pk)

    assert "Import 2 notes" in preview
    assert "<script>" not in preview
    learner.refresh_from_db()
    assert [one.fields for one in learner.notes.order_by("pk")] == [
        ["&lt;script&gt;", "dog"],
        ["gato", "cat"],
    ]
    assert learner.decks.get().name == "Mine"


def test_a_bad_or_oversized_upload_is_refused_at_once(web, learner, monkeypatch):
    damaged = web.post(reverse("import"), {"file": SimpleUploadedFile("a.apkg", b"<html>")})
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 3)
    large = web.post(reverse("import"), {"file": SimpleUploadedFile("a.csv", b"a,b\n")})

    assert "damaged" in damaged.text
    assert "at most" in large.text
    assert not learner.parcels.exists()


def test_only_its_owner_can_download_an_export(web, learner, stranger):
    make_note(learner)
    web.post(reverse("export"), {"backup": ""})
    jobs.run(learner.jobs.get(kind="export").pk)
    address = reverse("download", args=[learner.parcels.get().pk])

    own = b"".join(web.get(address).streaming_content)
    web.force_login(stranger.user)

    assert "cairn.json" in zipfile.ZipFile(BytesIO(own)).namelist()
    assert web.get(address).status_code == 404


def test_in_and_out_through_the_api(api, learner, table):
    def finish(response):
        jobs.run(response.data["id"])
        return api.get(reverse("api-transfer", args=[response.data["id"]])).data["result"]

    sent = {"file": upload(table("Front|Back\nuno|one")), "deck": "Numbers"}
    report = finish(api.post(reverse("api-imports"), sent, format="multipart"))
    file = finish(api.post(reverse("api-exports"), {"extension": "csv", "deck": report["deck_id"]}))

    content = b"".join(api.get(reverse("api-download", args=[file["parcel_id"]])).streaming_content)
    assert content.endswith(b'"Basic","Numbers","","uno","one"\r\n')
