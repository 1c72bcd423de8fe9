"""What the Python engine answers, for the Java tests to be held to."""

import json
import random

import numpy as np

from fedkey_device.keyboard import Keyboard
from fedkey_models.bundle import DICTIONARY
from fedkey_models.format.layout import Task
from fedkey_models.format.recipe import Recipe
from fedkey_models.scoring import hits, words_of
from fedkey_models.text import count_emoji, emoji_form, normalize, split
from fedkey_models.text.redaction import Typed, hide, refiltered, secret_spans
from fedkey_models.training.batches import pack, pack_threads, sampling_odds
from fedkey_models.training.withholding import update_weight
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_sim.scoring.typist import slip
from tests import ROOT
from tests.android.vectors.ballot import ballot_vectors
from tests.android.vectors.context import write_context_vectors
from tests.android.vectors.decoder import decoder_vectors
from tests.android.vectors.draft import draft_vectors
from tests.android.vectors.memory import write_memory_vectors
from tests.android.vectors.personal import STEADY, write_personal_vectors
from tests.android.vectors.release import write_release_vectors
from tests.android.vectors.timetable import timetable_vectors
from tests.android.vectors.toy import write_toy_vectors
from tests.emoji_cases import TEXTS as EMOJI_TEXTS
from tests.protocol.vectors import vectors as protocol_vectors
from tests.samples import SENTENCES
from tests.texts import ANNOUNCED, LONG_WORDS, ORDINARY, any_texts

CASES = ROOT / "tests" / "data" / "keyboard_cases.jsonl"
AWKWARD = [
    *("don'", "i don’", "Teh", "THANK YO", "I met Thw", "#teh", "src/teh", "a 100", "the wren's"),
    *("my password is sword", "PIN: abc ", "call 555 0199 ", "see www.example.org", "a@b.co "),
    *("what the fu", "oh shi", "I want pizza", "my teacher", "off to Japan ", "hi\nthe", "so… "),
    *("cafe\u0301", "naïv", "ΟΔΟΣ ", "İstanbul ", "привет", "你好世界", "नमस्ते ", "𝐛𝐨𝐥𝐝 wor", "ǅ"),
    *("ok :) ", "<333 ", ":Do", "C:/tmp", "xD", "𝐛xD", "(: ", "👩🏽‍🏫👩‍🏫 ", "🇯🇵🇫🇷", "1️⃣ ", "❤️❤️"),
    *("a" * 41, "aaaaaaa", "hahahahaha", "so " * 120, "!!!!", "wait...", "a\u00a0b\u2028c", ""),
    *(f"{word} " for word in LONG_WORDS),
]
HISTORY = [
    *("OMG ZORBLAT", "Quenby'll come", "pw - sword", "password:\nfish", "code XKCD", "Gl*Wi&zz"),
    "привет\n" * 400,
    *("I met Zorblat today 👍🏽", "Zorblat says hi to Quenby 👍🏽", "ask Quenby about the flumph"),
    *(
        "the flumph is here 🎉",
        "my mum 🧑🏽‍🏫",
        "see you at the flumph",
        "this is shit",
        "pin: 1234",
    ),
]
OWN = ["I met Z", "I met zorblt", "ask ", "ask Q", "see you at the ", "the flumpj", "Zorblat's"]


def texts():
    rng = random.Random(1)
    pieces = [
        *AWKWARD,
        *"aZ9 .,'-_@:;()/=<3xDP\t\u200d\ufe0f\u0301é🏽🙂𝐛",
        "http://",
        "[URL]",
        "  ",
        *("\n", "\r\n", "Passwort", "密码", " pin ", "[HIDDEN] "),
    ]
    mixed = ["".join(rng.choices(pieces, k=rng.randint(2, 8))) for _ in range(1500)]
    return [
        *SENTENCES,
        *AWKWARD,
        *HISTORY,
        *ANNOUNCED,
        *ORDINARY,
        *mixed,
        "the pw is",
        "[HIDDEN] [HIDDEN] b",
    ]


def text_vector(text, tokenizer):
    plain = normalize(text)
    return {
        "text": text,
        "units": [f"{u.kind.name} {u.text} {plain[u.start : u.end]}" for u in split(text)],
        "tokens": tokenizer.encode(text),
        "hidden": hide(Typed(plain), secret_spans(plain)).text,
        "refiltered": refiltered(Typed(plain)).text,
        "words": len(words_of(text)),
    }


def emoji_vector(text, rules):
    return {
        "text": text,
        "grave": rules.is_grave(text),
        "called_for": rules.called_for(split(text)),
        "negated": sorted(rules.negated(split(text))),
    }


def person(typing, history=(), forgotten=(), offensive=False):
    rng = random.Random(2)
    asked = [text[:end] for text in typing for end in range(len(text) + 1)]
    ends = [text.rpartition(" ") for text in (it.rstrip(".!?") for it in SENTENCES)]
    asked += [f"{head} {slip(word, rng)}" for head, _, word in ends if word.isalpha() and word[3:]]
    with Keyboard() as keyboard:
        keyboard.allow_offensive(offensive)
        keyboard.learn(*history, conversation="elsewhere")
        for word in forgotten:
            keyboard.forget(word)
        strips = [(text, keyboard.suggest(text)) for text in [*asked, *AWKWARD, *OWN, *EMOJI_TEXTS]]
        return {
            **{"history": history, "forgotten": forgotten, "offensive": offensive},
            **{"stored": keyboard.store.texts(), "own": list(keyboard.learnt().words)},
            "strips": [
                {"text": text, "words": it.words, "emoji": it.emoji}
                | {"corrects": bool(it.autocorrect), "typed": it.typed}
                for text, it in strips
            ],
        }


def training(base, folder):
    write_toy_vectors(base, folder, STEADY)
    for task, name in (("word", "signed"), ("emoji", "fedprox"), ("word", "fedmask")):
        task, rule = Task(task), RULES[RuleName(name)]
        chosen = [*SENTENCES[:15], *list(filter(count_emoji, SENTENCES))[:15], "odd 🦩 one"]
        messages = [base.tokenizer.encode(text) for text in chosen]
        stream = pack_threads(dict(enumerate(messages))) if name == "signed" else pack(messages)
        delta = base.trainer(task).train(base.weights(task), stream, STEADY, rule.run_at, rule.pull)
        delta.tofile(folder / f"{name}.delta")
        yield {
            **{"task": task.name, "rule": name.upper()},
            **{"stream": stream.tolist(), "delta": f"{name}.delta"},
        }


def write(base, folder):
    write_release_vectors(base, folder)
    write_context_vectors(base, folder)
    write_memory_vectors(base, folder)
    write_personal_vectors(base, folder)
    tokenizer, lexicon = base.tokenizer, base.lexicon
    sampling_odds(tokenizer, Recipe.sampled_tokens).tofile(folder / "odds")
    for task in Task:
        base.steps(task).tofile(folder / f"{task}.steps")
        sent = update_weight(task, 40) * base.steps(task)[base.shared(task)]
        sent.tofile(folder / f"{task}.sent")
        tokens = tokenizer.encode("see you at the station 🙂 and")
        base.network(task).read_one(tokens).logits.tofile(folder / f"{task}.logits")
    listed = base.files[DICTIONARY].decode().split()
    looked_up = [word + end for word in (*listed[::300], listed[-1]) for end in ("", "s", "é")]
    history = [*SENTENCES[::2], *HISTORY * 2]
    found = {
        "protocol": protocol_vectors(),
        "ballots": ballot_vectors(base),
        "decoder": decoder_vectors(base),
        "timetable": timetable_vectors(),
        "texts": [text_vector(text, tokenizer) for text in texts()],
        "emoji_rules": [
            emoji_vector(text, base.language.emoji_rules)
            for text in (*EMOJI_TEXTS, *SENTENCES, *AWKWARD)
        ],
        "any_texts": [list(map(ord, text)) for text in any_texts(150)],
        "lexicon": {
            "tokens": {word: tokenizer.encode_word(word) for word in lexicon.words},
            "offensive": np.array(lexicon.words)[~lexicon.is_polite].tolist(),
        },
        "dictionary": {word: base.in_dictionary(word) for word in looked_up},
        "drafts": draft_vectors(),
        "forms": {bare: emoji_form(bare) for bare in tokenizer.emoji},
        "training": list(training(base, folder)),
        "hits": [
            {"task": task.name, "text": text, "hits": hits(base, task, [text]).tolist()}
            for task in Task
            for text in [*SENTENCES[::3], "see www.a.org or :D now, shit"]
        ],
        "suggestions": [
            person(SENTENCES[::8]),
            person([*SENTENCES[::9], " ".join(SENTENCES[:8])], history),
            person(SENTENCES[::30], history, ["Quenby", "the", "pizza"], offensive=True),
        ],
    }
    found["cases"] = [json.loads(line) for line in CASES.read_text().splitlines()]
    for name, value in found.items():
        (folder / f"{name}.json").write_text(json.dumps(value))
