"""Reading zip files from strangers: streamed, capped, and never unpacked by their own names."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from compression.zstd import ZstdError, ZstdFile
from contextlib import contextmanager
from pathlib import Path

from flashcards.exchange import limits
from flashcards.exchange.problems import UnreadableFile, gettext_noop

CHUNK_BYTES = 1 << 20
# zipfile reports encryption as RuntimeError, and bad offsets and names as OSError and ValueError.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ZstdError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class Archive:
    def __init__(self, file: zipfile.ZipFile, packed_bytes: int) -> None:
        limits.check_count(len(file.filelist), limits.ARCHIVE_ENTRIES, gettext_noop("files"))
        self._file = file
        self._unpacked_bytes = 0
        self._allowed_bytes = min(
            limits.UNPACKED_BYTES,
            limits.UNPACKED_ALLOWANCE_BYTES + packed_bytes * limits.UNPACKED_RATIO,
        )

    def __contains__(self, name: str) -> bool:
        return name in self._file.NameToInfo

    def names(self) -> list[str]:
        return self._file.namelist()

    def stated_size(self) -> int:
        return sum(entry.file_size for entry in self._file.filelist)

    def chunks(self, name: str, *, limit: int, zstd: bool = False) -> Iterator[bytes]:
        """An entry's bytes. Sizes are counted as they unpack, since the stated ones may lie."""
        size = 0
        try:
            with self._file.open(name) as entry:
                stream = ZstdFile(entry) if zstd else entry
                while chunk := stream.read(CHUNK_BYTES):
                    size += len(chunk)
                    self._unpacked_bytes += len(chunk)
                    limits.check_size(size, limit, name)
                    limits.check_size(self._unpacked_bytes, self._allowed_bytes, name)
                    yield chunk
        except (*DAMAGE, KeyError) as error:
            raise UnreadableFile(
                gettext_noop("This file is damaged: its part “%(name)s” cannot be unpacked."),
                name=name,
            ) from error

    def read(self, name: str, *, zstd: bool = False) -> bytes:
        return b"".join(self.chunks(name, limit=limits.LISTING_BYTES, zstd=zstd))


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        file = zipfile.ZipFile(path)
    except DAMAGE as error:
        raise UnreadableFile(
            gettext_noop(
                "This file is damaged or is not what its name says. "
                "If it was downloaded, the download may have been cut short."
            )
        ) from error
    with file:
        yield Archive(file, path.stat().st_size)
