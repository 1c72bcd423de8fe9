"""What the Python engine suggests after a conversation's last messages, for ContextTest.java."""

import json

from fedkey_device.keyboard import Keyboard
from tests.other_base import other_base
from tests.samples import SENTENCES

EARLIER = [*SENTENCES[:12], "my pin is 4071", "shall we get pizza tonight? 🍕"]
ASKED = [text[: n + 1] for text in SENTENCES[12:40] for n, sign in enumerate(text) if sign == " "]


def write_context_vectors(base, folder):
    bundle = other_base(base)  # which reads context, whatever the base does
    prefixes = [
        {
            "earlier": earlier,
            "limit": limit,
            "tokens": base.tokenizer.context_prefix(earlier, limit),
        }
        for earlier in ([], ["hi", " ", "you"], ["hi", "so " * 60, "you"], EARLIER)
        for limit in (0, 1, 2, 3, 4, 48)
    ]
    with Keyboard(bundle=bundle) as keyboard:
        keyboard.learn(*EARLIER, conversation="chat")
        strips = {
            name: [keyboard.suggest(text, conversation=name).words for text in ASKED]
            for name in ("chat", "mail")
        }
    found = {"prefixes": prefixes, "earlier": EARLIER, "asked": ASKED, "strips": strips}
    (folder / "context.json").write_text(json.dumps(found))
