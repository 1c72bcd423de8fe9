"""fedkey as a kebbie `Corrector`: kebbie_corrector.py MESSAGES.json FEDKEY [SUGGEST OPTION...]

kebbie needs an environment of its own, so this talks to `fedkey suggest --json`.
"""

import json
import sys
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import kebbie


@cache
def _engine(command: tuple[str, ...]) -> Popen[str]:
    """Return the `fedkey suggest` process. Each of kebbie's processes starts its own."""
    return Popen(command, stdin=PIPE, stdout=PIPE, encoding="utf-8")


class Fedkey(kebbie.Corrector):
    def __init__(self, program: str = "fedkey", *options: str) -> None:
        self.command = (program, "suggest", "--json", *options)

    def auto_correct(self, context: str, keystrokes: object, word: str) -> list[str]:
        """Return the corrections, starting with the word that a space would leave in the text."""
        answer = self._ask(context + word)
        return list(dict.fromkeys([answer.get("autocorrect", word), *answer["words"]]))[:3]

    def auto_complete(self, context: str, keystrokes: object, partial_word: str) -> list[str]:
        return self._ask(context + partial_word)["words"]

    def predict_next_word(self, context: str) -> list[str]:
        return self._ask(context)["words"]

    def _ask(self, text: str) -> dict[str, Any]:
        engine = _engine(self.command)
        print(" ".join(text.splitlines()), file=engine.stdin, flush=True)
        return json.loads(engine.stdout.readline())


if __name__ == "__main__":
    messages = json.loads(Path(sys.argv[1]).read_bytes())
    results = kebbie.evaluate(Fedkey(*sys.argv[2:]), dataset={"chat": messages}, n_proc=1)
    for task in ("next_word_prediction", "auto_completion", "auto_correction"):
        print(task, results[task]["score"])
