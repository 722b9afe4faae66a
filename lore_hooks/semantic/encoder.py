"""Turn a text into a vector, with a BERT or XLM-RoBERTa model in sentence-transformers' layout.

The arithmetic is here because no runtime reads these files without PyTorch or a conversion.
"""

import json
import math
from pathlib import Path

import numpy as np

from lore_hooks.semantic.tokenizer import Tokenizer
from lore_hooks.semantic.weights import Floats, Weights

# The time that a text takes grows with its length, and a note's start says what it is about.
MAX_TOKENS = 128


class Encoder:
    def __init__(self, folder: Path, sorted_vocabulary: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        pooling = json.loads((folder / "1_Pooling/config.json").read_bytes())
        if config["model_type"] not in ("bert", "xlm-roberta") or config["hidden_act"] != "gelu":
            raise ValueError("lore runs only BERT and XLM-RoBERTa models")
        self._layers = config["num_hidden_layers"]
        self._heads = config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self._first_position = 0
        if config["model_type"] == "xlm-roberta":
            self._first_position = config["pad_token_id"] + 1
        # The key has an older and a newer spelling.
        self._pools_first_token = (
            pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        )
        self._weights = Weights(folder / "model.safetensors")
        self._tokenizer = Tokenizer(folder / "tokenizer.json", sorted_vocabulary)

    @np.errstate(all="ignore")
    def embed(self, text: str) -> Floats:
        """A vector of length 1."""
        states = self._first_states(self._tokenizer.tokens(text, MAX_TOKENS))
        for number in range(self._layers):
            states = self._layer(states, f"encoder.layer.{number}")
        vector: Floats = states.mean(axis=0)
        if self._pools_first_token:
            vector = states[0]
        if not np.isfinite(vector).all() or not vector.any():
            raise ValueError("its weights are damaged")
        return vector / np.linalg.norm(vector)

    def _first_states(self, tokens: list[int]) -> Floats:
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
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Floats = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights.whole(f"{name}.weight") + self._weights.whole(f"{name}.bias")


def _gelu(values: Floats) -> Floats:
    """The usual approximation, because NumPy has no error function."""
    inner = math.sqrt(2 / math.pi) * (values + 0.044715 * values * values * values)
    result: Floats = 0.5 * values * (1 + np.tanh(inner))
    return result
