"""A keyboard on a terminal: the message, and a suggestion strip under it."""

import unicodedata

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from fedkey_device.draft import Draft
from fedkey_device.keyboard import Field, Keyboard

HELP = "Tab picks the first, Alt+1 to Alt+6 any. Backspace undoes a correction. Ctrl-D ends."


def type_live(keyboard: Keyboard, field: Field) -> None:
    draft = Draft(keyboard, field)
    layout = Layout(Window(FormattedTextControl(lambda: _screen(draft)), wrap_lines=True))
    application = Application[bool](layout, key_bindings=_keys(draft), erase_when_done=True)
    while application.run():
        print(f"> {draft.send()}", flush=True)


def _screen(draft: Draft) -> StyleAndTextTuples:
    head, tail = draft.text[: draft.cursor], draft.text[draft.cursor :]
    parts: StyleAndTextTuples = [("", f"> {head}"), ("[SetCursorPosition]", ""), ("", f"{tail} \n")]
    for n, suggestion in enumerate(draft.strip):
        style = "reverse bold" if suggestion == draft.suggestions.autocorrect else "reverse"
        parts += [("dim", f"  {n + 1} "), (style, f" {suggestion} ")]
    return [*parts, ("dim", f"\n{HELP}")]


def _keys(draft: Draft) -> KeyBindings:
    keys = KeyBindings()

    @keys.add(Keys.Any)
    def press(event: KeyPressEvent) -> None:
        if len(event.data) == 1 and unicodedata.category(event.data) != "Cc":
            draft.type(event.data)

    keys.add(Keys.BracketedPaste)(lambda event: draft.paste(" ".join(event.data.split())))
    keys.add("backspace")(lambda _: draft.backspace())
    keys.add("left")(lambda _: draft.move(draft.cursor - 1))
    keys.add("right")(lambda _: draft.move(draft.cursor + 1))
    keys.add("tab")(lambda _: draft.pick(0))
    for number in "123456":
        keys.add("escape", number)(lambda event: draft.pick(int(event.data) - 1))
    for key in ("enter", "c-j", "c-d", "c-c"):
        keys.add(key)(lambda event: event.app.exit(result=event.data in "\r\n"))
    return keys
