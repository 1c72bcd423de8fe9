"""A message that is being typed, with picking, autocorrection and undo."""

import regex

from fedkey_device.keyboard import Field, Keyboard
from fedkey_models.text.redaction import Span, Typed

ENDS_A_WORD = (" ", ",", "!", "?")
CLOSERS = ".;:)]"  # these also occur in links and emoticons, so they end a word only before a space
OPENERS = " \t\n\"'([/-"


class Draft:
    """One message in the making. The cursor is always at the end of `text`.

    A draft remembers which words came from a suggestion or an autocorrection, so that the models
    are never scored on their own output.
    """

    def __init__(self, keyboard: Keyboard, field: Field = Field.TEXT) -> None:
        self._keyboard, self._field = keyboard, field
        self._assisted: list[Span] = []
        self._shown = self._picked = 0
        self._undo: str | None = None  # the text before the last key, if that autocorrected
        self._declined: str | None = None  # the text whose autocorrection was undone
        self._spaced = False  # whether the last space was added by a pick
        self._set("")

    @property
    def strip(self) -> list[str]:
        return self.suggestions.words + self.suggestions.emoji

    def type(self, key: str) -> None:
        """Type one key. A key that ends a word first applies any autocorrection."""
        before = self.text
        text = self._corrected() if key in ENDS_A_WORD else before
        undo = before if text != before else None
        if self._spaced and key in (*ENDS_A_WORD, *CLOSERS):
            text = text[:-1]
        self._set(text + key)
        self._undo = undo

    def paste(self, text: str) -> None:
        self._set(self.text + text)

    def backspace(self) -> None:
        """Undo an autocorrection, or delete the last character. An emoji is deleted whole."""
        self._declined = self._undo
        text = self._undo or self.text.removesuffix(
            "".join(regex.findall(r"\X", self.text[-64:])[-1:])
        )
        kept = self._assisted[:-1] if self._undo else self._assisted
        self._assisted = [span for span in kept if span[1] <= len(text)]
        self._set(text)

    def pick(self, place: int) -> None:
        """Enter the suggestion that has this index in `strip`."""
        if place >= len(self.strip):
            return
        typed, is_word = self.suggestions.typed, place < len(self.suggestions.words)
        head = self.text.removesuffix(typed) if is_word else self.text
        apart = head[-1:] not in OPENERS and not (is_word and typed)
        text = self._with(head + " " * apart, self.strip[place])
        self._picked += 1
        self._set(text + " ")
        self._spaced = True

    def send(self) -> str:
        """Finish the message, learn it, and begin the next."""
        text = self._corrected().rstrip()
        self._keyboard.learn(Typed(text, tuple(self._assisted)), field=self._field)
        self._keyboard.count(self._shown, self._picked, self._field)
        self._assisted, self._shown, self._picked, self._declined = [], 0, 0, None
        self._set("")
        return text

    def _corrected(self) -> str:
        """Return the text with its last word corrected, if a correction is sure enough."""
        head = self.text.rstrip(CLOSERS)
        found = self.suggestions if head == self.text else self._keyboard.suggest(head, self._field)
        if not found.autocorrect or self._declined in (head, self.text):
            return self.text
        return (
            self._with(head.removesuffix(found.typed), found.autocorrect) + self.text[len(head) :]
        )

    def _with(self, head: str, word: str) -> str:
        self._assisted.append((len(head), len(head) + len(word)))
        return head + word

    def _set(self, text: str) -> None:
        self.text, self._undo, self._spaced = text, None, False
        self.suggestions = self._keyboard.suggest(text, self._field)
        if text == self._declined:
            self.suggestions = self.suggestions._replace(autocorrect=None)
        self._shown += bool(self.strip)
