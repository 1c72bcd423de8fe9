"""fedkey's base bundle beside presage: versus_presage.py MESSAGES.json PUBLIC_TEXT...

Needs Debian's `presage`. Its trigram model is built from the text, as `fedkey pretrain` reads it,
and neither keyboard learns from the messages.
"""

import ctypes
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from fedkey_device.keyboard import Keyboard
from fedkey_models.corpus import find_files, read_source
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.scoring import WORD, words_of

# presage cuts words at an apostrophe and knows no start of a message, so both are encoded.
APOSTROPHE, START = "qxq", "qstartq"
Words = Callable[[str], list[str]]


def for_presage(text: str) -> str:
    return " ".join([START, *words_of(text)]).replace("'", APOSTROPHE)


def train(paths: list[Path], database: Path) -> None:
    corpus, every = database.with_suffix(".txt"), round(1 / PretrainSettings().emoji_set_share)
    with corpus.open("w", encoding="utf-8") as file:
        for source in map(read_source, find_files(paths)):
            texts = source.training[:: every if source.emoji_set else 1]
            file.writelines(f"{for_presage(text)}\n" for text in texts)
    for n in "123":
        command = ["text2ngram", "-n", n, "-f", "sqlite", "-o", database, corpus]
        subprocess.run(command, check=True, capture_output=True)


def presage(database: Path) -> Words:
    library, engine = ctypes.CDLL("libpresage.so.1"), ctypes.c_void_p()
    past, future = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(1)
    stream = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
    streams = [stream(lambda _, text=text: ctypes.addressof(text)) for text in (past, future)]
    library.presage_new(streams[0], None, streams[1], None, ctypes.byref(engine))
    for name, value in {
        "Predictors.DefaultSmoothedNgramPredictor.DBFILENAME": str(database),
        "PredictorRegistry.PREDICTORS": "DefaultSmoothedNgramPredictor",
        "ContextTracker.ONLINE_LEARNING": "no",
        "Selector.SUGGESTIONS": "4",
        "Selector.REPEAT_SUGGESTIONS": "yes",
    }.items():
        library.presage_config_set(engine, f"Presage.{name}".encode(), value.encode())

    def words(text: str, _alive: object = streams) -> list[str]:
        past.value = for_presage(text[-200:] + "x").removesuffix("x").encode()
        found = ctypes.POINTER(ctypes.c_char_p)()
        library.presage_predict(engine, ctypes.byref(found))
        shown = []
        while found and (word := found[len(shown)]):
            shown.append(word.decode(errors="replace").replace(APOSTROPHE, "'"))
        library.presage_free_string_array(found)
        return [word for word in shown if word != START][:3]

    return words


def score(name: str, words: Words, messages: list[str]) -> None:
    """Keystrokes are counted as `fedkey eval` counts them."""
    asked = first = shown = saved = keys = 0
    began = time.process_time()
    for message in (text.replace("’", "'") for text in messages):
        for match in WORD.finditer(message):
            word, asked = match.group().lower(), asked + 1
            useful = len(word) + message.startswith(" ", match.end()) - 1
            for typed in range(max(1, useful)):
                found, keys = [w.lower() for w in words(message[: match.start() + typed])], keys + 1
                first += not typed and found[:1] == [word]
                shown += not typed and word in found
                if word in found:
                    saved += useful - typed
                    break
    print(
        f"{name}: {asked:,} words, top-1 {first / asked:.1%}, top-3 {shown / asked:.1%}, "
        f"keystrokes saved {saved / sum(map(len, messages)):.1%}, "
        f"{1000 * (time.process_time() - began) / keys:.1f} ms a keystroke"
    )


if __name__ == "__main__":
    sample, keyboard = json.loads(Path(sys.argv[1]).read_bytes()), Keyboard()
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "ngrams.db")
        train(list(map(Path, sys.argv[2:])), database)
        print(f"presage's model: {database.stat().st_size / 1e6:.0f} MB")
        score("presage", presage(database), sample)
    score("fedkey", lambda text: keyboard.suggest(text).words, sample)
