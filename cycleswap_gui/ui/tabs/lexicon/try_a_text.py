"""Type a text, and see word by word why VADER gives it its score."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtGui import QTextCharFormat

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.tabs.lexicon.rating import Rater
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.figures.passages import highlight_format
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.typed import TypedBox
from cycleswap_gui.workspace import Workspace, replace_at

EXAMPLES = {
    "faults_that_it_misses": "Some rust on the chain. Gears slip sometimes. Project bike.",
    "stress_and_but": "The frame is really GOOD, but the brakes are terrible!!",
    "no_is_no_negation": "No problems, and no damage.",
    "a_repeated_word": "The frame is good. The brakes are not good.",
    "across_a_full_stop": "Not ridden. Great bike",
    "hidden_by_punctuation": "A (great) bike: good,cheap and fast...",
    "typed_on_a_phone": "I don’t like it 😞",
}


def _format(style: str, strength: float) -> QTextCharFormat:
    """Return the look of a word with this part in the score. `strength` is the size of its rating, from 0 to 1."""
    if style in ("up", "down"):
        return highlight_format(style, 0.18 + 0.5 * strength)
    made = QTextCharFormat()
    if style == "unrated":
        made.setForeground(theme.colour("quiet"))
    elif style == "hidden":
        made.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DashUnderline)
        made.setForeground(theme.colour("alarm_ink"))
    elif style == "cause":
        made = highlight_format("accent", 0.4)
    else:
        made.setFontOverline(True)
        made.setForeground(theme.colour("ink"))
    return made


class TryATextView(View):
    """The typed text, with its words coloured by their ratings, and the controls that change a rating."""

    def build(self) -> None:
        self._pointed = False
        """A word was clicked, and goes into the Word box once the study has said which it is."""
        self.top.define(self._add_box)
        form = self.controls
        self.rater = Rater(form, self.services)
        form.button("predict_from_this_text", lambda: self.services.go("lexicon/predict_from_it"))
        examples = form.more("examples")
        examples.box.setSpacing(0)
        for name, text in EXAMPLES.items():
            examples.edit(name, partial(self._with_text, text), "link")

    def _add_box(self, form: Form) -> TypedBox:
        """Add the box for the text. Its words get the highlights, and a click on a word selects it."""
        self.box = TypedBox(form)
        self.box.pointed.connect(self.choose)
        return self.box

    @staticmethod
    def _with_text(text: str, w: Workspace) -> Workspace:
        return replace_at(replace_at(w, "typed.text", text), "looking.word", -1)

    def choose(self, key: Hashable) -> None:
        self._pointed = True
        self.document.look(word=key)

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.lexicon.try_a_text.TryATextPanel)
        tints = () if self.covered else panel.tints
        spans = [(tint.start, tint.end, _format(tint.style, tint.strength)) for tint in tints]
        self.box.paint_spans(panel.text, spans)
        if self._pointed:
            self._pointed = False
            self.document.look(lexicon_word=panel.word)
