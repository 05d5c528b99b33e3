"""Sentence embeddings from a small pretrained model. A text's vector is the mean of its sentences' vectors."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui import limits
from cycleswap_gui.content import pretrained
from cycleswap_gui.engine import text
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, paced, timed

Vectors = NDArray[np.float16]
"""Half precision is far finer than the model's own 8 bits."""

SIZE = 384
MOST_TOKENS = 254
"""What the model reads at once, between its marks for the start and the end."""
START, END = 101, 102
KEPT = 200_000
OVERHEAD = 8
"""What a run of the model costs by itself, counted in tokens."""
FEW = 200
"""So few sentences, as from typing, take one core, and can be stopped after each."""
THREADS = min(4, os.cpu_count() or 1)

known: dict[str, Vectors] = {}
"""The latest sentences. They outlive their table, so an edit, a filter or Cancel loses none of the work."""
_loading = Lock()


def _mean(vectors: list[NDArray[Any]]) -> Vectors:
    """Scaled to length 1."""
    total = np.sum(vectors, axis=0, dtype=np.float32)
    return np.asarray(total / np.linalg.norm(total), np.float16)


class _Model:
    def __init__(self) -> None:
        network, tokeniser = pretrained.files()
        # Or the runtime, as it loads, stores an identifier and starts to report to its maker.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        # On older processors, the fastest way to multiply 8-bit numbers overflows.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._tokeniser = Tokenizer.from_str(tokeniser.decode()).compile()

    def knows(self, word: str) -> bool:
        return self._tokeniser.token_to_id(word) is not None

    def _run(self, piece: NDArray[np.int64]) -> NDArray[np.float32]:
        """Always alone: the model rounds to the range of its whole batch, so company would change a vector."""
        ids = np.array([[START, *piece, END]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, inputs)[0][0].mean(axis=0)

    def _pieces(self, sentence: str) -> list[NDArray[np.int64]]:
        """Its tokens. Too many for the model are cut into equal parts."""
        ids = self._tokeniser.encode(
            sentence.encode(errors="replace").decode(),
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        ).ids
        return np.array_split(np.array(ids, np.int64), -(-len(ids) // MOST_TOKENS) or 1)

    def embed(self, sentences: list[str], progress: Progress) -> Iterator[tuple[str, Vectors]]:
        """Each sentence with its vector, as soon as that is done."""
        cut = [self._pieces(each) for each in paced(sentences, "Reading sentences", progress)]
        pieces = [piece for each in cut for piece in each]
        size = 2 * THREADS if len(pieces) > FEW else 1
        batches = [pieces[start : start + size] for start in range(0, len(pieces), size)]
        costs = [sum(len(piece) + OVERHEAD for piece in batch) for batch in batches]
        with ThreadPoolExecutor(THREADS) as pool:
            steps = timed(batches, costs, "Reading the meaning", progress)
            vectors = (
                vector for batch in steps for vector in (pool.map if size > 1 else map)(self._run, batch)
            )
            for sentence, each in zip(sentences, cut, strict=True):
                yield sentence, _mean([next(vectors) for _ in each])


_loaded = cache(_Model)


def model() -> _Model:
    with _loading:
        return _loaded()


def of_texts(texts: Sequence[str], progress: Progress) -> Vectors:
    """A row of length 1 for each plain text, and NaN for a blank one. It depends on nothing but that text."""
    split = [text.sentences(each) for each in paced(texts, "Finding sentences", progress)]
    distinct = list(dict.fromkeys(sentence for each in split for sentence in each))
    if (size := sum(map(len, distinct))) > limits.MEANING_CHARACTERS:
        raise UserError(
            f"These texts have {size:,} characters; the limit for Meaning is {limits.MEANING_CHARACTERS:,}.",
            "Use a sample of the rows.",
        )
    vectors = {each: vector for each in distinct if (vector := known.get(each)) is not None}
    if new := [each for each in distinct if each not in vectors]:
        for old in list(known)[: -KEPT * 9 // 10] if len(known) > KEPT else ():
            known.pop(old, None)
        progress("Reading the meaning", 0)
        for sentence, vector in model().embed(new, progress):
            known[sentence] = vectors[sentence] = vector
    found = np.full((len(texts), SIZE), np.nan, np.float16)
    for n, _ in enumerate(paced(texts, "Reading the meaning", progress)):
        if split[n]:
            found[n] = _mean([vectors[sentence] for sentence in split[n]])
    return found
