"""The pretrained network behind Meaning, in NumPy: a BERT encoder (Devlin and others, 2019) with the weights of E5.

Its matrices are stored at 8 bits, so that the app stays small. All arithmetic is at 32 bits, because 8-bit arithmetic
gives other numbers on other processors.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
SIZE = 384
"""The length of each token's vector. Like the numbers of layers and of attention heads, it is fixed by the model."""
LAYERS = 12
HEADS = 12
SCALE = ".scale"
"""Added to a matrix's name, it gives the name of the scales of that matrix's rows."""
TYPES = {"F32": "<f4", "I8": "i1"}
"""NumPy's name for each type of number in a safetensors file that the network uses."""
WORDS = "embeddings.word_embeddings.weight"
"""The name of the matrix that has a vector for each token id."""
LENGTH_BYTES = 8
"""A safetensors file starts with the length of its header, in so many bytes."""
NORM_EPSILON = 1e-12
"""BERT adds this to a variance before dividing by its root, so that it never divides by 0."""


def _arrays_in(safetensors: bytes) -> dict[str, Any]:
    """Read the network's arrays, by name, from the content of a safetensors file. Nothing is copied.

    The format is 8 bytes with the length of a JSON header, that header, and then each array's bytes.
    """
    header_end = LENGTH_BYTES + int.from_bytes(safetensors[:LENGTH_BYTES], "little")
    arrays = {}
    for name, about in json.loads(safetensors[LENGTH_BYTES:header_end]).items():
        if name.startswith(("embeddings.", "encoder.")) and about["dtype"] in TYPES:
            start, end = (header_end + offset for offset in about["data_offsets"])
            flat = np.frombuffer(memoryview(safetensors)[start:end], TYPES[about["dtype"]])
            arrays[name] = flat.reshape(about["shape"])
    return arrays


def at_8_bits(safetensors: bytes) -> bytes:
    """Shrink the model's published weights to about a quarter of their size. Both forms are safetensors files.

    Each row of a large matrix is stored as whole numbers from −127 to 127, and one scale to multiply them by
    (symmetric quantisation).
    """
    arrays = _arrays_in(safetensors)
    for name, values in list(arrays.items()):
        if name == WORDS or (values.ndim == 2 and name.startswith("encoder.")):
            scales = np.abs(values).max(axis=1, keepdims=True) / np.iinfo(np.int8).max
            arrays[name + SCALE] = scales
            arrays[name] = np.rint(values / scales).astype(np.int8)
    return _as_safetensors(arrays)


def _as_safetensors(arrays: dict[str, Any]) -> bytes:
    """Return named arrays as a safetensors file: the length of a JSON header, that header, and the arrays' bytes."""
    header = {}
    start = 0
    for name, values in arrays.items():
        kind = "I8" if values.dtype == np.int8 else "F32"
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": [start, start + values.nbytes]}
        start += values.nbytes
    written = json.dumps(header).encode()
    written += b" " * (-len(written) % 8)  # so that the arrays start at a multiple of 8 bytes
    header_length = len(written).to_bytes(LENGTH_BYTES, "little")
    return b"".join([header_length, written, *(values.tobytes() for values in arrays.values())])


class _Dense:
    """A linear layer, x @ weights + bias, from stored 8-bit weights. Given several names, it runs those layers at once."""

    def __init__(self, stored: Mapping[str, Array], *names: str) -> None:
        rows = [stored[f"{name}.weight"] * stored[f"{name}.weight{SCALE}"] for name in names]
        self._weights = np.ascontiguousarray(np.vstack(rows).T)
        self._bias = np.concatenate([stored[f"{name}.bias"] for name in names])

    def __call__(self, x: Array) -> Array:
        """Map `x` of shape (tokens, inputs) to shape (tokens, outputs). Several layers' outputs stand side by side."""
        result: Array = x @ self._weights
        result += self._bias
        return result


class _LayerNorm:
    """Layer normalisation: it standardises each row, and then gives each column its learned scale and mean."""

    def __init__(self, stored: Mapping[str, Array], name: str) -> None:
        self._scale = stored[f"{name}.LayerNorm.weight"]
        self._mean = stored[f"{name}.LayerNorm.bias"]

    def __call__(self, x: Array) -> Array:
        """Normalise `x`, of shape (tokens, SIZE), in place, and return it."""
        x -= x.mean(axis=1, keepdims=True)
        variances = np.einsum("ij,ij->i", x, x) / SIZE  # each row's mean square, with no array of squares
        x /= np.sqrt(variances + NORM_EPSILON)[:, None]
        x *= self._scale
        x += self._mean
        return x


def _gelu(x: Array) -> Array:
    """Apply BERT's activation function, GELU, to every number of `x` in place, and return `x`.

    GELU is x · Φ(x), where Φ is the normal distribution function. This is the approximation of Hendrycks and Gimpel (2016).
    """
    # Φ(x) ≈ (1 + tanh(√(2/π) · (x + 0.044715 x³))) / 2. It is built up in one array, step by step, for speed.
    share = x * x
    share *= 0.044715 * (2 / np.pi) ** 0.5
    share += (2 / np.pi) ** 0.5
    share *= x
    np.tanh(share, out=share)
    share += 1
    x *= share
    x *= 0.5
    return x


def _attention(projected: Array, length: int) -> Array:
    """Apply multi-head self-attention: in each head, a token takes a weighted mean of the values in its sentence.

    The weights are softmax(query · key ÷ √size). `projected` has shape (tokens, 3 · SIZE), and holds the queries, keys and
    values of sentences that each have `length` tokens. The result has shape (tokens, SIZE).
    """
    head_size = SIZE // HEADS
    by_head = projected.reshape(-1, length, 3, HEADS, head_size)
    queries, keys, values = by_head.transpose(2, 0, 3, 1, 4)  # each (sentences, heads, length, head_size)
    weights = queries @ keys.swapaxes(-1, -2)  # (sentences, heads, length, length)
    weights *= head_size**-0.5
    weights -= weights.max(axis=-1, keepdims=True)  # softmax, with no exponent that could overflow
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=-1, keepdims=True)
    return (weights @ values).swapaxes(1, 2).reshape(-1, SIZE)


class _Layer:
    """One transformer layer: self-attention, and then a small feed-forward network for each token."""

    def __init__(self, stored: Mapping[str, Array], name: str) -> None:
        self._project = _Dense(
            stored, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        self._join_heads = _Dense(stored, f"{name}.attention.output.dense")
        self._first_norm = _LayerNorm(stored, f"{name}.attention.output")
        self._widen = _Dense(stored, f"{name}.intermediate.dense")
        self._narrow = _Dense(stored, f"{name}.output.dense")
        self._second_norm = _LayerNorm(stored, f"{name}.output")

    def __call__(self, x: Array, length: int) -> Array:
        """Return new vectors for `x`, of shape (tokens, SIZE), which holds sentences of `length` tokens each.

        Each of the two steps is added to its own input (a residual connection), and the sum is normalised.
        """
        x = self._first_norm(x + self._join_heads(_attention(self._project(x), length)))
        return self._second_norm(x + self._narrow(_gelu(self._widen(x))))


class Encoder:
    """The whole network. `weights` is the content of a safetensors file, as `at_8_bits` writes it."""

    def __init__(self, weights: bytes) -> None:
        stored = _arrays_in(weights)
        self._words = stored[WORDS]
        self._word_scales = stored[WORDS + SCALE]
        # BERT can read a pair of texts, and adds a vector that tells them apart. Here every token is in the first.
        first_segment = stored["embeddings.token_type_embeddings.weight"][0]
        self._positions = stored["embeddings.position_embeddings.weight"] + first_segment
        self._norm = _LayerNorm(stored, "embeddings")
        self._layers = [_Layer(stored, f"encoder.layer.{number}") for number in range(LAYERS)]

    def __call__(self, tokens: NDArray[np.intp]) -> Array:
        """Turn token ids of shape (sentences, length) into each sentence's mean token vector, of shape (sentences, SIZE)."""
        count, length = tokens.shape
        x = self._words[tokens] * self._word_scales[tokens] + self._positions[:length]
        x = self._norm(x.reshape(count * length, SIZE))
        for layer in self._layers:
            x = layer(x, length)
        return x.reshape(count, length, SIZE).mean(axis=1)
