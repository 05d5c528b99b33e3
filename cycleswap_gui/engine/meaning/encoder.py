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
SIZE, LAYERS, HEADS = 384, 12, 12
SCALE = ".scale"
"""After a matrix's name: the name of its rows' scales."""
TYPES = {"F32": "<f4", "I8": "i1"}
WORDS = "embeddings.word_embeddings.weight"


def _arrays_in(safetensors: bytes) -> dict[str, Any]:
    """The format is the length of a JSON header, that header, and then each array's bytes."""
    header_end = 8 + int.from_bytes(safetensors[:8], "little")
    arrays = {}
    for name, about in json.loads(safetensors[8:header_end]).items():
        if name.startswith(("embeddings.", "encoder.")) and about["dtype"] in TYPES:
            start, end = (header_end + offset for offset in about["data_offsets"])
            arrays[name] = np.frombuffer(memoryview(safetensors)[start:end], TYPES[about["dtype"]]).reshape(
                about["shape"]
            )
    return arrays


def at_8_bits(safetensors: bytes) -> bytes:
    """The hub's weights in the same format, with each row of a large matrix as whole numbers times one scale."""
    arrays = _arrays_in(safetensors)
    for name, values in list(arrays.items()):
        if name == WORDS or (values.ndim == 2 and name.startswith("encoder.")):
            arrays[name + SCALE] = scales = np.abs(values).max(axis=1, keepdims=True) / 127
            arrays[name] = np.rint(values / scales).astype(np.int8)
    header, end = {}, 0
    for name, values in arrays.items():
        start, end = end, end + values.nbytes
        kind = "I8" if values.dtype == np.int8 else "F32"
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": [start, end]}
    written = json.dumps(header).encode()
    written += b" " * (-len(written) % 8)
    return b"".join(
        [len(written).to_bytes(8, "little"), written, *(values.tobytes() for values in arrays.values())]
    )


class _Dense:
    """x @ weights + bias. With several names, their outputs stand side by side."""

    def __init__(self, stored: Mapping[str, Array], *names: str) -> None:
        rows = [stored[f"{name}.weight"] * stored[f"{name}.weight{SCALE}"] for name in names]
        self._weights = np.ascontiguousarray(np.vstack(rows).T)
        self._bias = np.concatenate([stored[f"{name}.bias"] for name in names])

    def __call__(self, x: Array) -> Array:
        result: Array = x @ self._weights
        result += self._bias
        return result


class _LayerNorm:
    """Standardises each row, and then gives each column its learned scale and mean. It overwrites its input."""

    def __init__(self, stored: Mapping[str, Array], name: str) -> None:
        self._scale, self._mean = stored[f"{name}.LayerNorm.weight"], stored[f"{name}.LayerNorm.bias"]

    def __call__(self, x: Array) -> Array:
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt(np.einsum("ij,ij->i", x, x) / SIZE + 1e-12)[:, None]
        x *= self._scale
        x += self._mean
        return x


def _gelu(x: Array) -> Array:
    """x · Φ(x), by the approximation with tanh of Hendrycks and Gimpel (2016). It works in place, for speed."""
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
    """Each token takes a weighted mean of the values in its sentence, once for each head.

    `projected` has shape (tokens, 3 · SIZE): the queries, keys and values of sentences of `length` tokens.
    """
    queries, keys, values = projected.reshape(-1, length, 3, HEADS, SIZE // HEADS).transpose(2, 0, 3, 1, 4)
    weights = queries @ keys.swapaxes(-1, -2)  # (sentences, heads, length, length)
    weights *= (SIZE // HEADS) ** -0.5
    weights -= weights.max(axis=-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=-1, keepdims=True)
    return (weights @ values).swapaxes(1, 2).reshape(-1, SIZE)


class _Layer:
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
        x = self._first_norm(x + self._join_heads(_attention(self._project(x), length)))
        return self._second_norm(x + self._narrow(_gelu(self._widen(x))))


class Encoder:
    def __init__(self, weights: bytes) -> None:
        """`weights` come from `at_8_bits`."""
        stored = _arrays_in(weights)
        self._words, self._word_scales = stored[WORDS], stored[WORDS + SCALE]
        first_segment = stored["embeddings.token_type_embeddings.weight"][0]
        self._positions = stored["embeddings.position_embeddings.weight"] + first_segment
        self._norm = _LayerNorm(stored, "embeddings")
        self._layers = [_Layer(stored, f"encoder.layer.{number}") for number in range(LAYERS)]

    def __call__(self, tokens: NDArray[np.intp]) -> Array:
        """From token ids of shape (sentences, length) to each sentence's mean vector, of shape (sentences, SIZE)."""
        count, length = tokens.shape
        x = self._words[tokens] * self._word_scales[tokens] + self._positions[:length]
        x = self._norm(x.reshape(count * length, SIZE))
        for layer in self._layers:
            x = layer(x, length)
        return x.reshape(count, length, SIZE).mean(axis=1)
