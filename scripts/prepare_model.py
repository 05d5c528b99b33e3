"""Makes the files that the app ships for Meaning. It runs in .venv, after hub.py has fetched the hub's files."""

import sys
from pathlib import Path

from cycleswap_gui import process

process.prepare()

from cycleswap_gui import assets  # noqa: E402
from cycleswap_gui.content import pretrained  # noqa: E402
from cycleswap_gui.engine.datasets import descriptions  # noqa: E402
from cycleswap_gui.engine.datasets.phrases import world_of  # noqa: E402
from cycleswap_gui.engine.language import text  # noqa: E402
from cycleswap_gui.engine.meaning import embedding, encoder  # noqa: E402
from cycleswap_gui.progress import silent  # noqa: E402
from cycleswap_gui.storage import files  # noqa: E402


def bicycle_sentences() -> list[str]:
    lecture = world_of("cycleswap")
    groups = [
        [description for _, _, description in descriptions.labelled()],
        *world_of("sellers")["sentences"].values(),
        *lecture["phrases"].values(),
        *(condition["openings"] for condition in lecture["conditions"].values()),
    ]
    texts = (each for group in groups for each in group)
    return list(dict.fromkeys(sentence for each in texts for sentence in text.sentences(text.plain(each))))


def main(hubs_weights: list[str]) -> None:
    """With the path of the hub's weights, it first stores those at 8 bits."""
    folder = Path(str(assets.data("meaning")))
    for path in hubs_weights:
        files.write(folder / pretrained.SMALL_WEIGHTS, encoder.at_8_bits(Path(path).read_bytes()))
    sentences = bicycle_sentences()
    if hubs_weights or set(sentences) != set(embedding.read_ahead()):
        print("Reading the bicycle sentences ahead. This takes about a minute, once.", flush=True)
        pretrained.choose(folder)
        files.write(folder.parent / embedding.READ_AHEAD, embedding.stored_ahead(sentences, silent))


if __name__ == "__main__":
    main(sys.argv[1:])
