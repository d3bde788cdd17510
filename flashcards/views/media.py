"""A learner's own media files. Whatever they hold, they never run as the site."""

import mimetypes
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from flashcards.models import Learner, MediaFile
from flashcards.views.http import LearnerRequest

_CHUNK_BYTES = 256 * 1024
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_SHOWN_TYPES = ("image/", "audio/", "video/", "font/", "text/css", "text/vtt")
_DOWNLOAD = "application/octet-stream"
# The system's own table differs from machine to machine, and Python's lacks these.
_TYPES = mimetypes.MimeTypes()
for _type, _extensions in {
    "audio/ogg": "ogg oga spx opus",
    "audio/flac": "flac",
    "audio/mp4": "m4a",
    "audio/webm": "weba",
    "video/ogg": "ogv",
    "video/mp4": "m4v",
    "video/x-matroska": "mkv",
    "image/webp": "webp",
    "font/woff": "woff",
    "font/woff2": "woff2",
    "font/ttf": "ttf",
    "font/otf": "otf",
}.items():
    for _extension in _extensions.split():
        _TYPES.add_type(_type, f".{_extension}")


@require_safe
def media(request: LearnerRequest, name: str) -> HttpResponseBase:
    return media_response(request, request.learner, name)


def media_response(request: HttpRequest, learner: Learner, name: str) -> HttpResponseBase:
    if "\x00" in name:
        raise Http404
    file = get_object_or_404(learner.media, name=unicodedata.normalize("NFC", name))
    return file_response(request, file)


def file_response(request: HttpRequest, file: MediaFile) -> HttpResponseBase:
    etag = f'"{file.sha1}"'
    response = get_conditional_response(request, etag=etag) or _content(request, file, etag)
    response["ETag"] = etag
    # Two people in one browser may each own an "a.png": a copy is good only for the same sign-in.
    response["Cache-Control"] = (
        "private, max-age=604800" if "v" in request.GET else "no-cache, private"
    )
    response["Vary"] = "Cookie, Authorization"
    # An SVG opened in a tab of its own is a document, and gets no origin and no scripts.
    response["Content-Security-Policy"] = (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'"
    )
    response["Cross-Origin-Resource-Policy"] = "same-origin"
    return response


def _content(request: HttpRequest, file: MediaFile, etag: str) -> HttpResponseBase:
    part = _requested_part(request, file.size, etag)
    if part is not None and not part:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    try:
        stream = default_storage.open(file.storage_path)
    except FileNotFoundError:
        raise Http404 from None
    sent = part or range(file.size)
    response = StreamingHttpResponse(
        _Part(stream, sent), status=206 if part else 200, content_type=_content_type(file.name)
    )
    response["Accept-Ranges"] = "bytes"
    response["Content-Length"] = len(sent)
    if part:
        response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{file.size}"
    if response["Content-Type"] == _DOWNLOAD:
        response["Content-Disposition"] = "attachment"
    return response


def _content_type(name: str) -> str:
    """Scripts and pages are plain bytes, since the site trusts scripts from its own origin."""
    guessed = _TYPES.types_map[True].get("." + name.rpartition(".")[2].lower(), "")
    return guessed if guessed.startswith(_SHOWN_TYPES) else _DOWNLOAD


def _requested_part(request: HttpRequest, size: int, etag: str) -> range | None:
    """Safari plays no audio without ranges. None stands for the whole file."""
    found = _RANGE.fullmatch(request.headers.get("Range", ""))
    if not found or not any(found.groups()) or request.headers.get("If-Range", etag) != etag:
        return None
    first, last = found.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    return range(int(first), min(size, int(last) + 1) if last else size)


class _Part:
    """Django closes the file through this, even if the response is never read."""

    def __init__(self, stream: IO[bytes], part: range) -> None:
        self.stream, self.part, self.close = stream, part, stream.close

    def __iter__(self) -> Iterator[bytes]:
        self.stream.seek(self.part.start)
        for start in self.part[::_CHUNK_BYTES]:
            yield self.stream.read(min(_CHUNK_BYTES, self.part.stop - start))


urlpatterns = [path("media/<path:name>", media, name="media")]
