"""`fedkey suggest` offers words and emoji for the text before the cursor."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, MaskOption, Model, reads_logs
from fedkey.personal import learn_logs, open_keyboard
from fedkey_common.errors import InputError
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_sim.reading import AS_IT_IS, Reading


@reads_logs()
def suggest(
    reading: Reading,
    model: Model = None,
    history: Annotated[
        Path | None,
        Option(metavar="LOG", help="Learn from one person's log first, without saving it."),
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="A device's folder. Its store is used, and text typed live is added to it.",
        ),
    ] = None,
    rule: MaskOption = MaskRule.SIGNED,
    incognito: Annotated[bool, Option("--incognito", help="Learn nothing that is typed.")] = False,
    as_json: Json = False,
) -> None:
    """Suggest words and emoji: as you type, or for each line of standard input.

    Each line is the text before the cursor. A line that is empty or ends in a space asks for the
    next word. Any other line asks for completions and corrections of its last word.
    """
    from fedkey_device.keyboard import Field

    if history and data:
        raise InputError("--history stays in memory. To keep a log, use `fedkey personal learn`.")
    if reading != AS_IT_IS and not history:
        raise InputError("the options for reading a log need --history LOG.")
    with open_keyboard(data, model, rule) as keyboard:
        if history:
            learn_logs(keyboard, [history], reading)
        if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
            from fedkey.terminal.live import type_live

            type_live(keyboard, Field.INCOGNITO if incognito else Field.TEXT)
            if data and not incognito:
                keyboard.train()
            return
        for line in sys.stdin.buffer:
            words, emoji, sure, _ = keyboard.suggest(
                line.decode("utf-8-sig", "replace").rstrip("\r\n")
            )
            row = {"words": words, "emoji": emoji} | ({"autocorrect": sure} if sure else {})
            plain = "  ".join([f"[{sure}]", *words[1:], *emoji] if sure else words + emoji)
            print(json.dumps(row, ensure_ascii=False) if as_json else plain, flush=True)
