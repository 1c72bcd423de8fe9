"""Whole messages typed into the Python `Draft`, action by action, for TypingTest.java.

In a script, `{word}` is a glide, `⌫` a backspace, `①` or `②` a pick of that suggestion, and `←`
moves the cursor back by one character. Any other character is a key.
"""

from random import Random

import regex

from fedkey_bench.typing.typist import SLOPPY, Typist
from fedkey_device.draft import Draft
from fedkey_device.keyboard import Keyboard
from tests.android.vectors.decoder import glide_over
from tests.samples import SENTENCES

WORDS = ["Zorblat", "flumph"]
SHORTCUTS = {"omw": "on my way", "@@": "me@example.org"}
SENT = [
    "{see}{you}{tomorrow}. {zorblat}⌫{flumph}, {hello}①!",
    'I cant{wait}⌫ {good} {morning}  {thanks}"{yes}" ({no})',
    "Omw, mail @@ or zorblt. omw ⌫ ok  ⌫ fine",
    "the do①'s bo①:) and ①- so ②'quoted' ①/①",
    "I think your going to be late, its raining ⌫ a wel-knwon-fcat ",
    "he said 'see you tomorow' e.g. ① and \"becuase\". teh😊 pizza",
    "in new york on may 5 I want to by a car form him",
    "my frend ⌫ is a frend ",
    "my frend and tomorow",
]
# Java learns a line as soon as it ends or the cursor leaves it, so these are not sent.
UNSENT = ["I love yuo\nok", "see you tomorrow then←←←←←←←←①", "good morning, all←←←←←←←②"]


def steps_of(script, draft, typist, touched):
    """Act out a script. If it is `touched`, each letter has a place and may hit another key."""
    keys, steps = typist.keys, []
    for part in regex.findall(r"\{\w+\}|←+|.", script, regex.DOTALL):
        if part[0] == "{":
            step = {"action": "glide", "with": glide_over(keys, part[1:-1], typist.random)}
            draft.glide(step["with"])
        elif part in "①②":
            step = {"action": "pick", "with": draft.strip["①②".index(part)]}
            draft.pick("①②".index(part))
        elif part[0] == "←":
            step = {"action": "move", "with": draft.cursor - len(part)}
            draft.move(step["with"])
        elif part == "⌫":
            step = {"action": "backspace"}
            draft.backspace()
        else:
            key, (at,) = typist.tap(part) if touched else (part, [None])
            step = {"action": "type", "with": key, "at": at}
            draft.type(key, at)
        head = draft.text[: draft.cursor]
        steps.append(step | {"text": draft.text, "head": head, "strip": draft.strip})
    return steps


def draft_vectors():
    with Keyboard() as keyboard:
        keyboard.add_words(*WORDS)
        for shortcut, phrase in SHORTCUTS.items():
            keyboard.add_shortcut(shortcut, phrase)
        typist = Typist(keyboard.predictor.decoder.pack.keys, SLOPPY, Random(1), (0.1, 0.2))
        messages = []
        for script in (*UNSENT, *SENT, *SENTENCES[::15]):
            draft = Draft(keyboard)
            messages.append({"steps": steps_of(script, draft, typist, script in SENTENCES)})
            if script not in UNSENT:
                messages[-1] |= {"sent": draft.send(), "own": list(keyboard.learnt().words)}
        return {
            **{"words": WORDS, "shortcuts": SHORTCUTS, "messages": messages},
            **{"stored": keyboard.store.texts(), "offset": keyboard.learnt().touch_offset},
        }
