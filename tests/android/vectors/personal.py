"""A personal mask, and how the Python engine weighs and uses it, for PersonalTest.java."""

import json
from types import SimpleNamespace

import numpy as np

from fedkey_device.keyboard import Keyboard
from fedkey_device.personal.mask import train_mask
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.personal.model import weigh
from fedkey_models.text.redaction import Typed
from tests.planting import planted
from tests.samples import SENTENCES

# Draws that the Java side can repeat: nothing is shuffled, and each softmax has the same sample.
STEADY = SimpleNamespace(random=lambda size, kind=None: np.full(size, 0.25, kind))
HISTORY = [*SENTENCES[:37], *SENTENCES[:37]]


def encoded(mask):
    """Return the mask as Mask.java stores it."""
    bits = np.packbits(np.unpackbits(mask.bits), bitorder="little")
    return len(mask.steps).to_bytes(4, "little") + mask.steps.tobytes() + bits.tobytes()


def weighings(base, mask, training, folder):
    """Weigh the mask, stronger copies of it and no mask, on familiar and on unfamiliar text."""
    familiar, unfamiliar = training[:8], SENTENCES[100:116]
    for scale, held_back, assisted in (
        (1, familiar, []),
        (3, familiar, []),
        (6, unfamiliar, []),
        (6, unfamiliar, [(0, 999)]),
        (0, familiar, []),
    ):
        scaled = mask._replace(steps=np.float32(scale) * mask.steps) if scale else None
        (folder / f"{scale}.mask").write_bytes(encoded(scaled) if scaled else b"")
        best = weigh(base, scaled, [Typed(text, assisted) for text in held_back])
        yield {
            **{"mask": f"{scale}.mask", "held_back": held_back, "assisted": assisted},
            "strength": best.strength,
        }


def write_personal_vectors(base, folder):
    with Keyboard(bundle=base) as keyboard:
        keyboard.learn(*HISTORY, conversation="elsewhere")
        source = keyboard.store.training_text()
        mask = train_mask(base, source.training, MaskRule.SIGNED, STEADY)
        personal = weigh(base, mask, source.held_back)
        keyboard.store.keep_learnt("personal", personal.encode(), source)
        keyboard.use(base)
        asked = [text[:end] for text in SENTENCES[30:44] for end in range(0, len(text), 3)]
        strips = [{"text": text, "words": keyboard.suggest(text).words} for text in asked]
    context = base.tokenizer.encode("my bank is")
    network = weigh(planted(base), mask, []).network(planted(base))
    network.read_one(context).logits.tofile(folder / "masked.logits")
    found = {
        **{"history": HISTORY, "training": source.training, "context": context, "strips": strips},
        "strength": personal.strength,
        "weighings": list(weighings(base, mask, source.training, folder)),
    }
    (folder / "personal.json").write_text(json.dumps(found))
