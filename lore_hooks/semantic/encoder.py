"""Turn a text into a vector, with a BERT or XLM-RoBERTa model in sentence-transformers' layout.

The model is run here with NumPy, because no runtime reads these files without PyTorch or a
conversion. The weights are read here too: the safetensors library's NumPy loader rejects the
default model's BF16 weights, and takes a second to return one row of the word table.
"""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lore_hooks.semantic.tokenizer import Tokenizer

# The time that a text takes grows with its length, and a memory's start says what it is about.
MAX_TOKENS = 128

Floats = NDArray[np.float32]

# A safetensors file begins with the length of its JSON header.
_LENGTH_BYTES = 8
# NumPy has no bfloat16, which is the upper half of a float32.
_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Encoder:
    """The forward pass of a transformer encoder."""

    def __init__(self, folder: Path, sorted_vocabulary: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        pooling = json.loads((folder / "1_Pooling/config.json").read_bytes())
        if config["model_type"] not in ("bert", "xlm-roberta") or config["hidden_act"] != "gelu":
            raise ValueError("lore runs only BERT and XLM-RoBERTa models")
        self._layers = config["num_hidden_layers"]
        self._heads = config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        is_roberta = config["model_type"] == "xlm-roberta"
        self._first_position = config["pad_token_id"] + 1 if is_roberta else 0
        # The key has an older and a newer spelling.
        self._pools_first_token = (
            pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        )
        self._weights = _Weights(folder / "model.safetensors")
        self._tokenizer = Tokenizer(folder / "tokenizer.json", sorted_vocabulary)

    @np.errstate(all="ignore")
    def embed(self, text: str) -> Floats:
        """Return the text's vector, normalised to length 1."""
        states = self._first_states(self._tokenizer.tokens(text, MAX_TOKENS))
        for number in range(self._layers):
            states = self._layer(states, f"encoder.layer.{number}")
        vector: Floats = states[0] if self._pools_first_token else states.mean(axis=0)
        if not np.isfinite(vector).all() or not vector.any():
            raise ValueError("its weights are damaged")
        return vector / np.linalg.norm(vector)

    def _first_states(self, tokens: list[int]) -> Floats:
        """Return the input of the first layer: word, position and type embeddings, summed."""
        positions = [self._first_position + number for number in range(len(tokens))]
        states = self._weights.rows("embeddings.word_embeddings.weight", tokens)
        states += self._weights.rows("embeddings.position_embeddings.weight", positions)
        states += self._weights.rows("embeddings.token_type_embeddings.weight", [0])
        return self._normalise(states, "embeddings.LayerNorm")

    def _layer(self, states: Floats, name: str) -> Floats:
        attended = self._attend(states, f"{name}.attention.self")
        states = states + self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalise(states, f"{name}.attention.output.LayerNorm")
        wide = _gelu(self._linear(states, f"{name}.intermediate.dense"))
        states = states + self._linear(wide, f"{name}.output.dense")
        return self._normalise(states, f"{name}.output.LayerNorm")

    def _attend(self, states: Floats, name: str) -> Floats:
        """Apply multi-head self-attention."""

        def by_head(part: str) -> Floats:
            projected = self._linear(states, f"{name}.{part}")
            return projected.reshape(len(states), self._heads, -1).swapaxes(0, 1)

        queries = by_head("query")
        scores = queries @ by_head("key").swapaxes(1, 2) / math.sqrt(queries.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        mixed: Floats = shares @ by_head("value")
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _linear(self, states: Floats, name: str) -> Floats:
        weight = self._weights.whole(f"{name}.weight")
        return states @ weight.T + self._weights.whole(f"{name}.bias")

    def _normalise(self, states: Floats, name: str) -> Floats:
        """Apply layer normalisation."""
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Floats = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights.whole(f"{name}.weight") + self._weights.whole(f"{name}.bias")


class _Weights:
    """The tensors of a safetensors file, mapped into memory.

    The word table is most of the file, and only the rows of the words that occur are read.
    """

    def __init__(self, path: Path) -> None:
        data = np.asarray(np.memmap(path, mode="r"))
        start = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES].tobytes(), "little")
        if start > len(data):
            raise ValueError(f"{path.name} is not a safetensors file")
        self._tensors = {}
        for name, entry in json.loads(data[_LENGTH_BYTES:start].tobytes()).items():
            if entry.get("dtype") in _TYPES:
                offset = start + entry["data_offsets"][0]
                if start + entry["data_offsets"][1] > len(data):
                    raise ValueError(f"{path.name} is cut short")
                count = math.prod(entry["shape"])
                flat = np.frombuffer(data, _TYPES[entry["dtype"]], count, offset)
                self._tensors[name] = flat.reshape(entry["shape"])
        self._whole: dict[str, Floats] = {}

    def whole(self, name: str) -> Floats:
        """Return a whole tensor as float32, converting it only once."""
        if name not in self._whole:
            self._whole[name] = _as_floats(self._tensors[name])
        return self._whole[name]

    def rows(self, name: str, numbers: list[int]) -> Floats:
        """Return only these rows of a tensor, as float32."""
        return _as_floats(self._tensors[name][numbers])


def _gelu(values: Floats) -> Floats:
    """Apply GELU in its tanh approximation, because NumPy has no error function."""
    inner = math.sqrt(2 / math.pi) * (values + 0.044715 * values * values * values)
    result: Floats = 0.5 * values * (1 + np.tanh(inner))
    return result


def _as_floats(stored: NDArray[np.generic]) -> Floats:
    if stored.dtype == np.uint16:
        widened: NDArray[np.uint32] = np.left_shift(stored, 16, dtype=np.uint32)
        return widened.view(np.float32)
    return np.require(stored, np.float32, ["ALIGNED"])
