from collections.abc import Iterator
from posixpath import join

from django.core.files.storage import default_storage


def stored_names(folder: str = "") -> Iterator[str]:
    """Every file at or below a folder of Django's storage."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (join(folder, name) for name in files)
    for name in folders:
        yield from stored_names(join(folder, name))
