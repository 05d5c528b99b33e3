"""Sentence embeddings from a small pretrained model. A text's vector is the mean of its sentences' vectors."""

import io
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui import assets, limits
from cycleswap_gui.content import pretrained
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.meaning import encoder
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, paced, timed

Vectors = NDArray[np.float16]
"""Half precision is finer than the 8 bits of the model's weights."""
Piece = tuple[int, ...]
"""The token ids of a sentence, or of a part of a very long one."""

READ_AHEAD = "meaning/sentences.npz"
SIZE = encoder.SIZE
BEFORE, AFTER = (101, 23032, 1024), (102,)
"""The tokens around each sentence: the mark for the start, "query:" as the model's makers ask, and the mark for the end."""
MOST_TOKENS = 252
"""Of one sentence at once. The time for attention grows with the square of this."""
KEPT = 200_000
BATCH_TOKENS = 512
"""Enough for fast matrix products, and little enough for Cancel to act within half a second."""
THREADS = min(8, os.cpu_count() or 1)

known: dict[str, Vectors] = {}
"""The latest sentences. They outlive their table, so an edit, a filter or Cancel loses none of the work."""
_loading = Lock()


def _mean(vectors: list[NDArray[Any]]) -> Vectors:
    """Scaled to length 1."""
    total = np.sum(vectors, axis=0, dtype=np.float32)
    return np.asarray(total / np.linalg.norm(total), np.float16)


class _Model:
    def __init__(self) -> None:
        files = pretrained.files()
        from tokenizers import Tokenizer  # late, since most runs do not use Meaning

        self._encoder = encoder.Encoder(
            files.weights if files.at_8_bits else encoder.at_8_bits(files.weights)
        )
        self._tokeniser = Tokenizer.from_str(files.tokeniser.decode()).compile()

    def knows(self, word: str) -> bool:
        return self._tokeniser.token_to_id(word) is not None

    def _run(self, batch: list[Piece]) -> encoder.Array:
        return self._encoder(np.array([(*BEFORE, *piece, *AFTER) for piece in batch], np.intp))

    def _pieces(self, sentence: str) -> list[Piece]:
        """Its tokens. Too many for the model are cut into equal parts."""
        ids = self._tokeniser.encode(
            sentence.encode(errors="replace").decode(),
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        ).ids
        if len(ids) <= MOST_TOKENS:
            return [tuple(ids)]
        return [tuple(part.tolist()) for part in np.array_split(ids, math.ceil(len(ids) / MOST_TOKENS))]

    def embed(self, sentences: list[str], progress: Progress) -> Iterator[tuple[str, Vectors]]:
        """Each sentence with its vector, as soon as that is done. Each core reads one batch at a time."""
        pieces_of = {each: self._pieces(each) for each in paced(sentences, "Reading sentences", progress)}
        sentences_with = defaultdict[Piece, list[str]](list)
        for sentence, pieces in pieces_of.items():
            for piece in dict.fromkeys(pieces):
                sentences_with[piece].append(sentence)
        batches, read = _batches(sentences_with), dict[Piece, Vectors]()
        costs = [sum(len(BEFORE + piece + AFTER) for piece in batch) for batch in batches]

        pool = ThreadPoolExecutor(THREADS)
        try:
            results = pool.map(lambda batch: self._run(batch).astype(np.float16), batches)
            for batch in timed(batches, costs, "Reading the meaning", progress):
                read.update(zip(batch, next(results), strict=True))
                for sentence in (each for piece in batch for each in sentences_with[piece]):
                    if all(piece in read for piece in pieces_of[sentence]):
                        yield sentence, _mean([read[piece] for piece in pieces_of[sentence]])
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _batches(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """The pieces of one batch have one length, so that none needs padding."""
    by_length = defaultdict[int, list[Piece]](list)
    for piece in pieces:
        by_length[len(BEFORE + piece + AFTER)].append(piece)
    batches = []
    for length, same in by_length.items():
        size = max(1, BATCH_TOKENS // length)
        batches += [same[start : start + size] for start in range(0, len(same), size)]
    return batches


@cache
def read_ahead() -> dict[str, Vectors]:
    """The vectors of the built-in bicycle sentences, which the build has calculated. An install from git has none."""
    file = assets.data(READ_AHEAD)
    if not file.is_file():
        return {}
    stored = np.load(io.BytesIO(file.read_bytes()), allow_pickle=False)
    return dict(zip(stored["sentences"].tobytes().decode().split("\0"), stored["vectors"], strict=True))


def stored_ahead(sentences: Sequence[str], progress: Progress) -> bytes:
    """The content of the file `READ_AHEAD` for these sentences."""
    vectors = dict(model().embed(list(sentences), progress))
    joined = np.frombuffer("\0".join(vectors).encode(), np.uint8)
    np.savez(file := io.BytesIO(), sentences=joined, vectors=np.array(list(vectors.values())))
    return file.getvalue()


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
    ahead = read_ahead()
    vectors = {each: vector for each in distinct if (vector := known.get(each, ahead.get(each))) is not None}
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
