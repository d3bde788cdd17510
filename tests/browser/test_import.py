import zipfile

from playwright.sync_api import expect

from tests.packages import note, write_package


def test_a_package_goes_in_and_a_backup_comes_out(page, worker, tmp_path):
    page.goto("/import/")
    page.get_by_label("File").set_input_files(
        write_package(tmp_path / "a.apkg", [note(1, "a", "b")])
    )
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Import finished")).to_be_visible(timeout=60_000)

    page.goto("/export/")
    page.get_by_role("button", name="Make a backup").click()
    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("link", name="Download").click(timeout=60_000)

    assert "cairn.json" in zipfile.ZipFile(download.value.path()).namelist()


def test_the_preview_follows_the_chosen_columns(page):
    page.goto("/import/")
    page.get_by_label("One card to a line").fill("dog - perro\ncat - gato")
    page.get_by_role("button", name="Preview").click()

    page.get_by_label("Column 1").select_option("Back")
    page.get_by_label("Column 2").select_option("Front")

    expect(page.locator(".sample-card strong")).to_have_text(["perro", "gato"])
    page.get_by_label("The first row names the columns").check()
    expect(page.get_by_role("button", name="Import 1 note")).to_be_visible()
