"""Summaries in storage: each is one file of `.npy` arrays, end to end.

As a file, a summary holds no database lock while it is written, and a page reads only the parts
that it touches.
"""

import json
import math
import mmap
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from tempfile import TemporaryFile
from typing import Any
from uuid import UUID

import numpy as np
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from numpy.lib import format as npy
from numpy.typing import NDArray

from flashcards.memory import RecallModel
from flashcards.stats.summary import Summary
from flashcards.stats.traces import Traces

_NAMES = [field.name for field in (*fields(Summary), *fields(Traces)) if field.name != "traces"]
_ALIGNMENT = 64


def write(owner_id: int, version: UUID, summary: Summary) -> None:
    arrays = vars(summary) | vars(summary.traces) | {"model": json.dumps(summary.model.to_dict())}
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        for name in _NAMES:
            npy.write_array(file, np.asarray(arrays[name], order="C"), (1, 0), allow_pickle=False)
            file.write(bytes(-file.tell() % _ALIGNMENT))
        file.seek(0)
        default_storage.save(f"{_folder(owner_id)}/{version}", File(file))


def read(owner_id: int, version: UUID) -> Summary | None:
    """None if the file is gone or was cut short."""
    try:
        return _mapped(f"{_folder(owner_id)}/{version}")
    except FileNotFoundError, ValueError:
        return None


def clear(owner_id: int, *, keep: UUID | None = None) -> None:
    with suppress(FileNotFoundError):
        for name in set(default_storage.listdir(_folder(owner_id))[1]) - {str(keep)}:
            default_storage.delete(f"{_folder(owner_id)}/{name}")


def _folder(owner_id: int) -> str:
    return f"{owner_id}/summaries"


@lru_cache(maxsize=8)
def _mapped(name: str) -> Summary:
    with default_storage.open(name) as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    arrays: dict[str, Any] = {name: _next_array(data) for name in _NAMES}
    return Summary(
        model=RecallModel.from_dict(json.loads(arrays.pop("model").item())),
        itinerary_key=arrays.pop("itinerary_key").item(),
        traces=Traces(arrays.pop("cards"), arrays.pop("rows")),
        **arrays,
    )


def _next_array(data: mmap.mmap) -> NDArray[Any]:
    npy.read_magic(data)
    shape, _fortran_order, dtype = npy.read_array_header_1_0(data)
    array = np.frombuffer(data, dtype, math.prod(shape), data.tell())
    data.seek(data.tell() + array.nbytes + -array.nbytes % _ALIGNMENT)
    return array.reshape(shape)
