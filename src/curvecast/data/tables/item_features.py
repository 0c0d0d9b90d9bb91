"""Texts and images as numbers, without a pretrained model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Self
from warnings import catch_warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from curvecast.arrays import Floats
from curvecast.checks import as_count
from curvecast.data.tables.frames import to_pandas
from curvecast.data.tables.items import Items, read_items
from curvecast.data.tables.kinds import Kind
from curvecast.errors import InputError
from curvecast.progress import current_progress

_MOST_ITEMS = {Kind.TEXT: 1_000_000, Kind.IMAGE: 200_000}
_LONGEST_TEXT = 100_000
_MOST_CHARACTERS = 200_000_000
_MOST_PIXELS = 120_000_000
_RAREST_SHARE = 0.01
"""Rarer terms all weigh about alike. Otherwise the weights would depend on the number of texts, and
the model that is trained on 200 of them would not be the one that was forecast from 2,000."""


class ItemFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """It takes a list, a series or a frame of one column. A missing item gives zeros."""

    kind: ClassVar[Kind]

    @abstractmethod
    def _features(self, items: Items) -> Any: ...

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        features = self._learnt_features(self._items(X))
        self._n_features_out = self.width_ = features.shape[1]
        return features

    def transform(self, X: Any) -> Any:
        return self._features(self._items(X))

    def _learnt_features(self, items: Items) -> Any:
        """Most have nothing to learn."""
        return self._features(items)

    def _items(self, X: Any) -> Items:
        X = to_pandas(X)
        cells = np.asarray(X, object)
        if cells.ndim == 0 or cells.shape[1:] not in ((), (1,)):
            raise InputError(f"{type(self).__name__} takes one column of {self.kind.value}.")
        if len(cells) > (most := _MOST_ITEMS[self.kind]):
            raise InputError(
                f"There are {len(cells):,} rows of {self.kind.value}, and the limit is {most:,}. "
                "Use a random sample."
            )
        items = read_items(pd.Series(cells.ravel()))
        lengths = np.fromiter(map(len, items), int)
        if lengths.max(initial=0) > _LONGEST_TEXT:
            raise InputError(
                f"Text {lengths.argmax() + 1:,} has {lengths.max():,} characters, and the limit is "
                f"{_LONGEST_TEXT:,}. Shorten it, or leave it out."
            )
        if lengths.sum() > _MOST_CHARACTERS:
            raise InputError(
                f"The texts have {lengths.sum():,} characters, and the limit is "
                f"{_MOST_CHARACTERS:,}. Shorten them, or use a random sample."
            )
        return items


@dataclass(eq=False, repr=False)
class Tfidf(ItemFeatures):
    """Sparse TF-IDF of words, and of runs of one to three characters, for any language.

    Args:
        components: Reduce it to so many dense columns, for a model that takes no sparse rows.
    """

    kind: ClassVar[Kind] = Kind.TEXT
    components: int | None = None

    def _learnt_features(self, items: Items) -> Any:
        parts = _term_counts(items)
        # A column for each term that was seen, and its share of the texts.
        self.terms_ = []
        for counts in parts:
            terms, texts = np.unique(counts.indices, return_counts=True)
            self.terms_.append((terms, texts / counts.shape[0]))
        features = self._weighted(parts)
        if self.components is None:
            return features
        count = min(as_count("components", self.components), *features.shape)
        self.axes_ = randomized_svd(features, count, random_state=0)[2].T
        return features @ self.axes_

    def _features(self, items: Items) -> Any:
        check_is_fitted(self)
        features = self._weighted(_term_counts(items))
        return features if self.components is None else features @ self.axes_

    def _weighted(self, parts: list[Any]) -> Any:
        """An unseen term has no column, but counts in its text's length as a seen one does."""
        blocks = []
        for counts, (terms, shares) in zip(parts, self.terms_, strict=True):
            share_of = np.zeros(counts.shape[1])
            share_of[terms] = shares
            rarity = 1 - np.log(share_of[counts.indices] + _RAREST_SHARE)
            counts.data = (1 + np.log(counts.data)) * rarity
            blocks.append(normalize(counts, copy=False)[:, terms])
        return sparse.hstack(blocks, format="csr")


def _term_counts(texts: Items) -> list[Any]:
    """Of words and of runs of characters. Each distinct token is taken apart only once."""
    tokenizer = CountVectorizer(analyzer=lambda text: text.lower().split() or [""])
    tokens = tokenizer.fit_transform(texts)
    vocabulary = tokenizer.get_feature_names_out()
    kinds: list[dict[str, Any]] = [{}, {"analyzer": "char_wb", "ngram_range": (1, 3)}]
    hashers = (HashingVectorizer(norm=None, alternate_sign=False, **kind) for kind in kinds)
    return [sparse.csr_array(tokens @ each.transform(vocabulary)) for each in hashers]


@dataclass(eq=False, repr=False)
class Pixels(ItemFeatures):
    """The paths of images, to the red, green and blue of a small square, from 0 to 1."""

    kind: ClassVar[Kind] = Kind.IMAGE
    side: int = 16

    def _features(self, items: Items) -> Floats:
        side = as_count("side", self.side)
        features = np.zeros((len(items), 3 * side**2), np.float32)
        advance = current_progress()
        for row in np.flatnonzero(items != "").tolist():
            features[row] = np.ravel(picture(items[row], side).resize((side, side))) / 255
            advance(row + 1, len(items))
        return features


def picture(path: str, side: int) -> Any:
    """Upright and in RGB, on white. A large JPEG is decoded only down to about `side` pixels."""
    from PIL import Image, ImageOps

    with _naming_failure(path), Image.open(path) as stored:
        if stored.width * stored.height > _MOST_PIXELS:
            raise Image.DecompressionBombError
        stored.draft(None, (2 * side, 2 * side))
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):  # Conversion would clip its deeper greys to white.
            greys = np.asarray(image, float)
            image = Image.fromarray(np.uint8(255 * (greys - greys.min()) / (np.ptp(greys) or 1)))
        if not image.has_transparency_data:
            return image.convert("RGB")
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


@contextmanager
def _naming_failure(path: str) -> Iterator[None]:
    from PIL import Image

    try:
        with catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise InputError(
            f"The image {path!r} has over {_MOST_PIXELS:,} pixels, which is the limit. Shrink it."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is no image"
        raise InputError(
            f"The image {path!r} cannot be read: {cause}. Replace it, or leave it out."
        ) from None
