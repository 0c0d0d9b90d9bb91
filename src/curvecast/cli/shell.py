"""Words as a shell must be given them."""

import os
import shlex

from curvecast.data.tables.names import is_harmless


def quoted(word: str) -> str:
    """A control character, which a page cannot show, is spelt as its bytes."""
    if all(map(is_harmless, word)):
        return shlex.quote(word)
    return f"$'{''.join(map(_spelt, word))}'"


def _spelt(character: str) -> str:
    if is_harmless(character) and character not in "\\'":
        return character
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))
