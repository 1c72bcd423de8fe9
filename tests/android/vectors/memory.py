"""How the Python engine's memory leans, and which fleet words it predicts, for the Java tests."""

import json

from fedkey_device.keyboard import Keyboard
from fedkey_models.format.layout import Task
from fedkey_models.inference.fleet_ranking import next_fleet_words
from fedkey_models.inference.network import softmax
from fedkey_models.scoring import hits
from fedkey_models.text import split
from tests.android.vectors.context import ASKED
from tests.android.vectors.release import with_a_fleet_word
from tests.samples import SENTENCES

HISTORY = [
    *SENTENCES[:150],
    "it is one long list of " + "pear Zorblat " * 30,  # more repeats than count
    *["meet me at the Quenby bridge 👍🏽", "ask Zorblat, pin 4071"] * 3,
]
PLACES = ["", "meet me at the", "ask", "zebra and zebra and", "Quenby said 👍🏽", *ASKED[:40:8]]


def leanings(base):
    with Keyboard(bundle=base) as keyboard:
        keyboard.learn(*HISTORY)
        memory = keyboard.predictor.memory()
    for text in PLACES:
        reading = base.network(Task.WORD).read_one(base.tokenizer.encode(text))
        yield memory.leaning(split(text), reading, softmax(reading.logits[0]))


def fleet_vectors(base):
    release, word = with_a_fleet_word(base)
    network, typed = release.network(Task.WORD), [f"{text}{word} today" for text in ASKED[:30]]
    readings = [network.read_one(base.tokenizer.encode(text)) for text in ASKED[:30]]
    with Keyboard(bundle=release) as keyboard:
        strips = [keyboard.suggest(text).words for text in ASKED[:30]]
    return {
        **{"word": word, "asked": ASKED[:30], "strips": strips},
        "chances": [
            next_fleet_words(release.fleet_lexicon, network, reading, 3, 0)[word]
            for reading in readings
        ],
        "hits": [hits(release, Task.WORD, [text]).tolist() for text in typed],
    }


def write_memory_vectors(base, folder):
    for n, leaning in enumerate(leanings(base)):
        for name, values in leaning._asdict().items():
            values.astype("float32").tofile(folder / f"{n}.{name}")
    (folder / "memory.json").write_text(json.dumps({"history": HISTORY, "places": PLACES}))
    (folder / "fleet.json").write_text(json.dumps(fleet_vectors(base)))
