"""A file or standard input, compressed or not, with every failure to read it as an InputError."""

import codecs
import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, fields, replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from tokenize import TokenError
from typing import Any, BinaryIO, Self
from zipfile import BadZipFile, ZipFile, ZipInfo

from curvecast.data.tables.names import counted, listed
from curvecast.errors import InputError
from curvecast.io.limits import require_bytes

# What zipfile, NumPy and Arrow raise between them for a cut or garbled file.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError, TokenError)
_CHUNK = 2**25
_COPIES_OF_TEXT = 5
# With more code pages to choose from, short files in these are misread.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "gb18030"]


@dataclass(frozen=True)
class Source:
    """A file, or "-" for standard input, and the checked arguments of `read` that go with it."""

    path: Path
    target: tuple[str, ...] = ()
    labels: str | None = None
    key: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """Each is a value, or COLUMN=VALUE."""
    weight: str | None = None
    group: str | None = None
    at_random: str | None = None
    drop_duplicates: bool = False
    format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    """A character, or the word none."""
    escape: str | None = None
    skip: int = 0
    decimal: str | None = None
    header: bool | None = None
    notes: list[str] = field(default_factory=list, kw_only=True)
    """What has been read, skipped and guessed so far, in this file and in those beside it."""
    encodings: dict[Path, str] = field(default_factory=dict, kw_only=True)
    """Of those among these files that are text, and not plain ASCII."""
    is_beside: bool = field(default=False, kw_only=True)
    is_fasttext: bool = field(default=False, kw_only=True)

    def arguments(self) -> dict[str, Any]:
        """Those that are not the defaults, as plain literals."""
        given = {}
        for each in fields(self)[1:]:
            if not each.kw_only and (value := getattr(self, each.name)) != each.default:
                given[each.name] = list(value) if isinstance(value, tuple) else value
        return given

    def beside(self, path: str | os.PathLike[str], **changes: Any) -> Self:
        """A file of labels or of more rows, which is written as this one is."""
        return replace(self, path=Path(path), sheet=None, is_beside=True, **changes)

    def note(self, sentence: str) -> None:
        """Tell the user what was done. It must quote no cell, since reports are shared."""
        self.notes.append(f"{self}: {sentence}" if self.is_beside else sentence)

    def empty_error(self) -> InputError:
        return InputError(f"{self} is empty. Save or export it again.")

    def __str__(self) -> str:
        return "standard input" if self.is_piped else str(self.path)

    @property
    def is_piped(self) -> bool:
        return str(self.path) == "-"

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def is_zipped(self) -> bool:
        # These two formats are zip archives themselves.
        is_own_archive = str(self.format).strip().lower() in ("npz", "excel")
        return self.path.suffix.lower() == ".zip" and not is_own_archive

    @property
    def is_folder(self) -> bool:
        # Unlike pathlib's, these tests never raise, and leave the message to the opening.
        return not self.is_piped and os.path.isdir(self.path)  # noqa: PTH112

    @property
    def is_plain_file(self) -> bool:
        is_stream = self.is_piped or self.is_gzipped or self.is_zipped
        return not is_stream and os.path.isfile(self.path)  # noqa: PTH113

    def inner_name(self) -> str:
        """In lower case: that of the file in a .zip, or its own without any .gz."""
        if not self.is_zipped:
            return self.path.name.lower().removesuffix(".gz")
        with self._naming_failure(), ZipFile(self.path) as archive:
            return self._only_member(archive).filename.lower()

    def content(self, copies: float = 2) -> bytes:
        """`copies` is how many times its size the reader will need in memory."""
        with self._opened(copies) as stream:
            if self.is_plain_file:
                size = self.path.stat().st_size
                require_bytes(self, size, copies * size)
                content = stream.read()
            else:
                chunks: list[bytes] = []
                while chunk := stream.read(_CHUNK):
                    size = len(chunks) * _CHUNK + len(chunk)
                    require_bytes(self, size, (copies - 1) * size, at_least=True)
                    chunks.append(chunk)
                content = b"".join(chunks)
        if not content:
            raise self.empty_error()
        return content

    def text(self, copies: float = _COPIES_OF_TEXT) -> str:
        """With every line end as a line feed."""
        # chardet 7 is a rewrite under 0BSD, and the first author holds that it is still LGPL. Both
        # let an MIT program import it, and clevercsv installs it anyway. Never copy from it or
        # bundle it. charset_normalizer, the alternative, misreads many short tables in UTF-8.
        import chardet

        content = self.content(copies)
        encoding = self.encoding
        if not encoding:
            found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content))
            encoding = found["encoding"]
        if encoding is None:
            unzip = " If it is gzipped, pipe it through zcat." if self.is_piped else ""
            raise InputError(
                f"{self} is binary or damaged, or is text in a rare encoding.\nName its --format, "
                f"or its --encoding (such as utf-16-le or utf-32), or save it as UTF-8.{unzip}"
            )
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{self} cannot be read as {encoding}: {error}. Name another --encoding."
            ) from None
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        name = codecs.lookup(encoding).name
        if not content.isascii():
            self.encodings[self.path] = name
        if not (self.encoding or text.isascii() or name.startswith("utf-8")):
            self.note(f"Decoded the text as {name} (see --encoding).")
        return text

    @contextmanager
    def binary(self, kind: str, *damage: type[Exception]) -> Iterator[BinaryIO]:
        """A stream that can seek, under `naming_damage`."""
        is_on_disk = self.is_plain_file and self.path.stat().st_size
        opened = self._opened() if is_on_disk else BytesIO(self.content())
        with opened as stream, self.naming_damage(kind, *damage):
            yield stream

    @contextmanager
    def naming_damage(self, kind: str, *damage: type[Exception]) -> Iterator[None]:
        """`damage` is the reader's own error for a broken file. Its other faults pass through."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except _DAMAGE + damage as error:
            cause = str(error).partition("\n")[0].rstrip(".")[:300]
            raise InputError(
                f"{self} is damaged, or is not {kind} ({cause}).\n"
                "Save it again, or name its --format."
            ) from None

    @contextmanager
    def _opened(self, copies: float = 2) -> Iterator[Any]:
        with self._naming_failure(), ExitStack() as stack:
            stream: Any = (
                sys.stdin.buffer if self.is_piped else stack.enter_context(self.path.open("rb"))
            )
            if self.is_gzipped:
                stream = stack.enter_context(gzip.open(stream))
            elif self.is_zipped:
                archive = stack.enter_context(ZipFile(stream))
                member = self._only_member(archive)
                require_bytes(self, member.file_size, copies * member.file_size)
                try:
                    stream = stack.enter_context(archive.open(member.filename))
                except RuntimeError as error:  # A password, or an unknown compression.
                    raise InputError(f"{self} cannot be opened ({error}). Unpack it.") from None
            yield stream

    def _only_member(self, archive: ZipFile) -> ZipInfo:
        # macOS adds hidden files of its own.
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            names = listed(member.filename for member in members)
            raise InputError(
                f"{self} holds {counted(len(members), 'file')}{names and ': '}{names}. "
                "Unpack it, or zip the one file of data alone."
            )
        return members[0]

    @contextmanager
    def _naming_failure(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise InputError(f"{self} does not exist. Check the name and the folder.") from None
        except IsADirectoryError:
            raise InputError(f"{self} is a directory. Name a file in it.") from None
        except (gzip.BadGzipFile, BadZipFile, zlib.error, lzma.LZMAError, EOFError):
            kind = "a zip archive" if self.is_zipped else "gzipped"
            raise InputError(f"{self} is damaged, or is not {kind}. Copy it again.") from None
        except OSError as error:
            raise InputError(f"{self} cannot be read: {error.strerror or error}.") from None
