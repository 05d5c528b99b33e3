"""Sentence embeddings from the pretrained model e5-small-v2. It learns nothing from the user's table.

1. A text is cut into sentences. A very long sentence is cut into equal pieces, so that no text is ever shortened.
2. The network (`encoder.py`) reads each piece alone, and its tokens' vectors are averaged.
3. A text's vector is the mean of its sentences' vectors, scaled to length 1. The order of the sentences is lost.

A vector never depends on other texts. So each distinct sentence is read only once, and kept until the app closes.

References
----------
Wang and others (2022), "Text embeddings by weakly-supervised contrastive pre-training", arXiv:2212.03533.
"""

import io
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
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
BEFORE = (101, 23032, 1024)
"""The token ids before each sentence: BERT's start token [CLS], and "query:", as the model's makers ask."""
AFTER = (102,)
"""The token id after each sentence: BERT's end token [SEP]."""
MOST_TOKENS = 252
"""The longest piece that the network reads at once. The time for attention grows with the square of its length."""
KEPT = 200_000
"""When more sentences than this are stored, the oldest are forgotten until nine tenths of this number remain."""
BATCH_TOKENS = 512
"""Enough for fast matrix products, and little enough for Cancel to act within half a second."""
THREADS = min(8, os.cpu_count() or 1)

known: dict[str, Vectors] = {}
"""The latest sentences, with their vectors. They outlive their table, so an edit, a filter or Cancel loses no work."""
_loading = Lock()


def _mean(vectors: list[NDArray[Any]]) -> Vectors:
    """Return the mean of some vectors of shape (SIZE,), scaled to length 1."""
    total = np.sum(vectors, axis=0, dtype=np.float32)
    return np.asarray(total / np.linalg.norm(total), np.float16)


class _Model:
    """The pretrained network and its tokeniser. It raises a `UserError` if their files are missing."""

    def __init__(self) -> None:
        files = pretrained.files()
        from tokenizers import Tokenizer  # late, since most runs do not use Meaning

        weights = files.weights if files.at_8_bits else encoder.at_8_bits(files.weights)
        self._encoder = encoder.Encoder(weights)
        self._tokeniser = Tokenizer.from_str(files.tokeniser.decode()).compile()

    def knows(self, word: str) -> bool:
        """Say whether the tokeniser has this word as one token, and need not spell it from smaller parts."""
        return self._tokeniser.token_to_id(word) is not None

    def _run(self, batch: list[Piece]) -> encoder.Array:
        """Run the network on pieces of one length, and return their vectors, with shape (len(batch), SIZE)."""
        return self._encoder(np.array([(*BEFORE, *piece, *AFTER) for piece in batch], np.intp))

    def _pieces(self, sentence: str) -> list[Piece]:
        """Return a sentence's token ids: as one piece or, if there are too many for the network, as several equal ones."""
        ids = self._tokeniser.encode(
            sentence.encode(errors="replace").decode(),  # a lone surrogate is not valid for the tokeniser
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        ).ids
        if len(ids) <= MOST_TOKENS:
            return [tuple(ids)]
        return [tuple(part.tolist()) for part in np.array_split(ids, math.ceil(len(ids) / MOST_TOKENS))]

    def embed(self, sentences: list[str], progress: Progress) -> Iterator[tuple[str, Vectors]]:
        """Yield each sentence with its vector, of shape (SIZE,) and length 1, in the order in which they are finished.

        Each core reads one batch at a time. A sentence is yielded as soon as all its pieces are read, so that
        cancelling loses no finished work.
        """
        pieces_of = {
            sentence: self._pieces(sentence) for sentence in paced(sentences, "Reading sentences", progress)
        }
        sentences_with = defaultdict[Piece, list[str]](list)
        for sentence, pieces in pieces_of.items():
            for piece in dict.fromkeys(pieces):
                sentences_with[piece].append(sentence)
        batches = _batches(sentences_with)
        token_counts = [sum(len(BEFORE + piece + AFTER) for piece in batch) for batch in batches]

        vector_of: dict[Piece, Vectors] = {}
        pool = ThreadPoolExecutor(THREADS)
        try:
            results = pool.map(lambda batch: self._run(batch).astype(np.float16), batches)
            for batch in timed(batches, token_counts, "Reading the meaning", progress):
                vector_of.update(zip(batch, next(results), strict=True))
                for sentence in chain.from_iterable(sentences_with[piece] for piece in batch):
                    if all(piece in vector_of for piece in pieces_of[sentence]):
                        yield sentence, _mean([vector_of[piece] for piece in pieces_of[sentence]])
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _batches(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Group pieces (tuples of token ids) into batches for the network, each of about `BATCH_TOKENS` tokens at most.

    The pieces of one batch have the same length, so that none needs padding.
    """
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
    """Return the built-in bicycle sentences with their vectors, which the build has calculated in advance.

    An install from git has no such file, and then the result is empty.
    """
    file = assets.data(READ_AHEAD)
    if not file.is_file():
        return {}
    stored = np.load(io.BytesIO(file.read_bytes()), allow_pickle=False)
    sentences = stored["sentences"].tobytes().decode().split("\0")
    return dict(zip(sentences, stored["vectors"], strict=True))


def stored_ahead(sentences: Sequence[str], progress: Progress) -> bytes:
    """Calculate these sentences' vectors, and return them as the content of the file that `read_ahead` reads.

    It is a NumPy .npz file. The sentences are stored as bytes with a null between them, so that loading needs no pickle.
    """
    vectors = dict(model().embed(list(sentences), progress))
    joined = np.frombuffer("\0".join(vectors).encode(), np.uint8)
    file = io.BytesIO()
    np.savez(file, sentences=joined, vectors=np.array(list(vectors.values())))
    return file.getvalue()


_loaded = cache(_Model)


def model() -> _Model:
    """Return the pretrained model, which is loaded on first use. The lock keeps two threads from both loading it."""
    with _loading:
        return _loaded()


def _forget_oldest() -> None:
    """Make room among the stored sentences if there are more than `KEPT`. A dict keeps its oldest keys first."""
    if len(known) > KEPT:
        staying = math.ceil(KEPT * 9 / 10)
        for sentence in list(known)[:-staying]:
            known.pop(sentence, None)  # another thread may have removed it


def _of_sentences(sentences: list[str], progress: Progress) -> dict[str, Vectors]:
    """Return each distinct sentence with its vector. The network reads only those that are not stored yet."""
    built_in = read_ahead()
    vectors = {}
    new = []
    for sentence in sentences:
        vector = known.get(sentence, built_in.get(sentence))
        if vector is None:
            new.append(sentence)
        else:
            vectors[sentence] = vector
    if new:
        _forget_oldest()
        progress("Reading the meaning", 0)
        for sentence, vector in model().embed(new, progress):
            known[sentence] = vectors[sentence] = vector
    return vectors


def of_texts(texts: Sequence[str], progress: Progress) -> Vectors:
    """Return each text's embedding: the mean of its sentences' vectors, scaled to length 1.

    Parameters
    ----------
    texts
        English texts, with plain punctuation.

    Returns
    -------
    float16 array of shape (len(texts), 384)
        The dot product of two rows is their cosine similarity. A blank text's row is NaN.

    Raises
    ------
    UserError
        If there is too much text, or if the pretrained model is needed and its files are missing.
    """
    sentences_of = [text.sentences(passage) for passage in paced(texts, "Finding sentences", progress)]
    distinct = list(dict.fromkeys(chain.from_iterable(sentences_of)))
    characters = sum(map(len, distinct))
    if characters > limits.MEANING_CHARACTERS:
        raise UserError(
            f"These texts have {characters:,} characters; the limit for Meaning is {limits.MEANING_CHARACTERS:,}.",
            "Use a sample of the rows.",
        )
    vector_of = _of_sentences(distinct, progress)
    embeddings = np.full((len(texts), SIZE), np.nan, np.float16)
    for index, _ in enumerate(paced(texts, "Reading the meaning", progress)):
        if sentences_of[index]:
            embeddings[index] = _mean([vector_of[sentence] for sentence in sentences_of[index]])
    return embeddings
