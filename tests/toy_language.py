"""A copy of `fedkey_models` with one more language pack, and what a keyboard does with that pack.

The copy runs in a process of its own, so nothing is patched: the pack's folder is the only change.
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import fedkey_models
from fedkey_device.keyboard import Keyboard
from fedkey_models.bundle import Bundle

CODE = "qaa"  # ISO 639 keeps this code for private use
PACK = Path(__file__).parent / "data" / "toy_language"
TYPED = ("a slice of pizz", "what the fuc", "see you tomorrow", "I found a bhg", "my friend'z")
SECRETS = ("the hushword swordfish", "la contraseña es pez espada", "enter code XKCD")


def run_with_the_pack(folder, *arguments):
    """Run Python on a copy of the package in `folder`, and return what it prints."""
    copy = folder / "fedkey_models"
    if not copy.exists():
        shutil.copytree(Path(fedkey_models.__file__).parent, copy, copy_function=os.symlink)
        shutil.copytree(PACK, copy / "languages" / CODE)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout


def answers_with_the_pack(folder):
    return json.loads(run_with_the_pack(folder, "-m", __name__))


def base_in(code):
    """Return the base bundle, with a manifest that names another language."""
    base = Bundle.load()
    tasks = {task: base.layout(task).description for task in base.tasks}
    manifest = replace(base.manifest, width=0, units=0, tasks=tasks, language=code)
    return Bundle(manifest, base.files)


def answers(code):
    bundle = base_in(code)
    with Keyboard(bundle=bundle) as keyboard:
        strips = {text: keyboard.suggest(text)._asdict() for text in TYPED}
        keyboard.learn(*SECRETS)
        return {
            "strips": strips,
            "stored": dict(zip(SECRETS, keyboard.store.texts(), strict=True)),
            "rows": [row.letters for row in bundle.language.rows],
            "guard": bundle.language.guard.read_text("utf-8"),
        }


if __name__ == "__main__":
    print(json.dumps({code: answers(code) for code in (CODE, "en")}))
