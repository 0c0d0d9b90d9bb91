"""Embeddings of texts and images by a pretrained model, which are kept for the next question."""

import hashlib
import json
import sqlite3
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from curvecast.arrays import Floats
from curvecast.data.tables.item_features import ItemFeatures, picture
from curvecast.data.tables.items import Items
from curvecast.data.tables.kinds import Kind
from curvecast.errors import InputError, warn
from curvecast.progress import current_progress
from curvecast.resources import optional

Embed: TypeAlias = Callable[[Sequence[str]], Floats]

_BATCH = 16
_MOST_TOKENS = 256
_BACKBONE_SIDE = 256


class _Pretrained(ItemFeatures):
    model: str
    _extra: ClassVar[str]
    _weights: ClassVar[tuple[str, ...]]
    """Where a model's folder may hold them."""
    _other_files: ClassVar[tuple[str, ...]]

    @abstractmethod
    def _loaded(self, folder: Path, weights: Path) -> Embed: ...

    @abstractmethod
    def _content(self, item: str) -> bytes:
        """What identifies an item in the cache."""

    def _features(self, items: Items) -> Floats:
        # Like lengths make a quick batch.
        distinct = sorted(set(items) - {""}, key=len)
        if not distinct:
            raise InputError(f"There are no {self.kind.value} to embed: every cell is empty.")
        folder, weights = self._files()
        keys = {item: hashlib.sha256(self._content(item)).digest() for item in distinct}
        with closing(_cache_for(weights)) as cache:
            known = {item: _looked_up(cache, key) for item, key in keys.items()}
            if new := [item for item in distinct if known[item] is None]:
                embed = self._loaded(folder, weights)
                for part in gen_batches(len(new), _BATCH):
                    vectors = normalize(embed(new[part])).astype(np.float32)
                    known |= zip(new[part], vectors, strict=True)
                    rows = [(keys[item], known[item].tobytes()) for item in new[part]]
                    with cache:  # An interrupted run keeps what it has done.
                        cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                    current_progress()(part.stop, len(new))
        known[""] = np.zeros_like(known[distinct[0]])
        return np.array([known[item] for item in items])

    def _files(self) -> tuple[Path, Path]:
        """The model's folder and its weights. The hub is asked only if they are not at hand."""
        for fetch in (Path, self._downloaded_before, self._downloaded):
            folder = fetch(self.model)
            for weights in (folder / name for name in self._weights):
                if weights.is_file() and (folder / self._other_files[0]).is_file():
                    return folder, weights
            if Path(self.model).is_dir():
                break
        raise InputError(
            f"The model {self.model!r} cannot embed {self.kind.value}: it needs the files "
            f"{self._weights[0]} and {self._other_files[0]}. Name another."
        )

    def _downloaded_before(self, name: str) -> Path:
        hub = optional("huggingface_hub", self._extra)
        try:
            return Path(hub.snapshot_download(name, local_files_only=True, **self._wanted))
        except (OSError, ValueError):
            return Path(name)

    def _downloaded(self, name: str) -> Path:
        hub = optional("huggingface_hub", self._extra)
        warn(f"Downloading the model {name} from Hugging Face. This happens once.")
        try:
            return Path(hub.snapshot_download(name, **self._wanted))
        except Exception as error:  # Its own errors, and those of whichever HTTP client it has.
            raise InputError(
                f"The model {name!r} could not be downloaded ({type(error).__name__}). Check the "
                "name and the network, or give a folder that holds it: --features embed:FOLDER."
            ) from None

    @property
    def _wanted(self) -> dict[str, Any]:
        return {"allow_patterns": [*self._weights, *self._other_files]}


@dataclass(eq=False, repr=False)
class TextEmbeddings(_Pretrained):
    """Sentence embeddings of unit length, from each text's first 256 tokens. Extra: `embed`.

    Args:
        model: A name on Hugging Face, or a folder, with onnx/model.onnx and tokenizer.json.
    """

    kind: ClassVar[Kind] = Kind.TEXT
    _extra: ClassVar[str] = "embed"
    _weights: ClassVar[tuple[str, ...]] = ("onnx/model.onnx", "model.onnx")
    _other_files: ClassVar[tuple[str, ...]] = ("tokenizer.json", "1_Pooling/config.json")
    model: str = "Xenova/all-MiniLM-L6-v2"

    def _content(self, item: str) -> bytes:
        return item.encode(errors="replace")

    def _loaded(self, folder: Path, weights: Path) -> Embed:
        runtime = optional("onnxruntime", self._extra)
        tokenizers = optional("tokenizers", self._extra)
        try:
            session = runtime.InferenceSession(weights, providers=["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # Neither library's errors have a base of their own.
            raise InputError(f"The model {self.model!r} cannot be loaded: {error}") from None
        tokenizer.enable_truncation(_MOST_TOKENS)
        tokenizer.enable_padding()
        pooling = folder / self._other_files[1]
        settings = json.loads(pooling.read_bytes()) if pooling.is_file() else {}

        def embed(texts: Sequence[str]) -> Floats:
            encoded = tokenizer.encode_batch([self._content(each).decode() for each in texts])
            mask = np.array([each.attention_mask for each in encoded])
            known = {
                "input_ids": np.array([each.ids for each in encoded]),
                "attention_mask": mask,
                "token_type_ids": np.zeros_like(mask),
            }
            inputs = {each.name: known[each.name] for each in session.get_inputs()}
            tokens = session.run(None, inputs)[0]
            if settings.get("pooling_mode_cls_token"):
                return tokens[:, 0]
            return np.einsum("ij,ijk->ik", mask, tokens)

        return embed


@dataclass(eq=False, repr=False)
class ImageEmbeddings(_Pretrained):
    """The paths of images, to a backbone's pooled output, of unit length. Extra: `images`.

    Args:
        model: A name on Hugging Face, or a folder, that transformers loads from safetensors.
        device: A torch device, such as "cuda".
    """

    kind: ClassVar[Kind] = Kind.IMAGE
    _extra: ClassVar[str] = "images"
    _weights: ClassVar[tuple[str, ...]] = ("model.safetensors",)
    _other_files: ClassVar[tuple[str, ...]] = ("preprocessor_config.json", "config.json")
    model: str = "facebook/dinov2-small"
    device: str | None = None

    def _content(self, item: str) -> bytes:
        if not Path(item).is_file():
            picture(item, 1)  # It names the cause.
        return Path(item).read_bytes()

    def _loaded(self, folder: Path, weights: Path) -> Embed:
        torch = optional("torch", self._extra)
        transformers = optional("transformers", self._extra)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safely = {"trust_remote_code": False}
        try:
            prepare = transformers.AutoImageProcessor.from_pretrained(folder, **safely)
            network, loading = transformers.AutoModel.from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **safely
            )
        except (OSError, ValueError) as error:
            raise InputError(f"The model {self.model!r} cannot be loaded: {error}") from None
        network.to(self.device)
        # A classifier's checkpoint has no pooler, which would then be drawn at random.
        has_pooler = not any("pooler" in name for name in loading["missing_keys"])

        def embed(paths: Sequence[str]) -> Floats:
            images = [picture(path, _BACKBONE_SIDE) for path in paths]
            with torch.no_grad():
                found = network(**prepare(images, return_tensors="pt").to(network.device))
            pooled = found.pooler_output if has_pooler else found.last_hidden_state[:, 0]
            return pooled.flatten(1).float().cpu().numpy()

        return embed


def _cache_for(weights: Path) -> sqlite3.Connection:
    """A file for each model. It holds digests of the items, and none of their content."""
    from platformdirs import user_cache_path

    status = weights.stat()
    identity = f"{weights.resolve()} {status.st_size} {status.st_mtime_ns}"
    name = hashlib.sha256(identity.encode()).hexdigest()[:16]
    table = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
    try:
        path = user_cache_path("curvecast", ensure_exists=True) / f"embeddings-{name}.sqlite"
        cache = sqlite3.connect(path, timeout=60)
        cache.execute(table)
    except (OSError, sqlite3.Error) as error:
        warn("The embeddings cannot be kept for the next time.", private=f"The cause: {error}.")
        cache = sqlite3.connect(":memory:")
        cache.execute(table)
    return cache


def _looked_up(cache: sqlite3.Connection, key: bytes) -> Any:
    row = cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
    return row and np.frombuffer(row[0], np.float32)
