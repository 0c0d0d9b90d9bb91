"""A file or standard input, gzipped or not, with every failure to read it as an InputError."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile

from curvecast.errors import InputError
from curvecast.io.limits import require_bytes

# What zipfile, gzip and NumPy raise between them for a cut, garbled or encrypted file.
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_CHUNK = 2**25
_COPIES_OF_TEXT = 5


@dataclass(frozen=True)
class Source:
    """The path "-" is standard input. The other fields are the flags that settle a doubt."""

    path: Path
    format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None

    def __str__(self) -> str:
        return "standard input" if self.is_piped else str(self.path)

    @property
    def is_piped(self) -> bool:
        return str(self.path) == "-"

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def is_plain_file(self) -> bool:
        return not (self.is_piped or self.is_gzipped) and self.path.is_file()

    def content(self, copies: float = 2) -> bytes:
        """`copies` is how many times its size the reader will need in memory."""
        with self._opened() as stream:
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
            raise InputError(f"{self} is empty. Save or export it again.")
        return content

    def text(self) -> str:
        """In any encoding, and with every line end as a line feed."""
        from charset_normalizer import from_bytes

        content = self.content(_COPIES_OF_TEXT)
        try:
            decoded = content.decode(self.encoding) if self.encoding else from_bytes(content).best()
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{self} cannot be read with this --encoding: {error}.") from None
        if decoded is None:
            unzip = " If it is gzipped, pipe it through zcat." if self.is_piped else ""
            raise InputError(
                f"{self} is binary or damaged, not text. Name its --format or its --encoding, or "
                f"save it again as UTF-8.{unzip}"
            )
        text = str(decoded).removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    @contextmanager
    def binary(self, kind: str, damage: Any = DAMAGE) -> Iterator[BinaryIO]:
        """A stream that can seek. `damage` is what the library that reads it may raise."""
        is_on_disk = self.is_plain_file and self.path.stat().st_size
        with self._opened() if is_on_disk else BytesIO(self.content()) as stream:
            try:
                yield stream
            except (InputError, MemoryError):
                raise
            except damage as error:
                cause = str(error).partition("\n")[0].rstrip(".")[:120]
                raise InputError(
                    f"{self} is damaged, or is not {kind} ({cause}).\n"
                    "Save it again, or name its --format."
                ) from None

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with ExitStack() as stack:
                if self.is_piped:
                    stream = sys.stdin.buffer
                else:
                    stream = stack.enter_context(self.path.open("rb"))
                yield stack.enter_context(gzip.open(stream)) if self.is_gzipped else stream
        except FileNotFoundError:
            raise InputError(f"{self} does not exist. Check the name and the folder.") from None
        except IsADirectoryError:
            raise InputError(f"{self} is a directory. Name a file in it.") from None
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise InputError(f"{self} is damaged, or is not gzipped. Copy it again.") from None
        except OSError as error:
            raise InputError(f"{self} cannot be read: {error.strerror}.") from None
