"""Releases for the Java tests to download, and what the Python engine makes of the trained ones."""

import json
from dataclasses import replace

from fedkey_device.personal.following import judge
from fedkey_models.bundle import Bundle, digest
from fedkey_models.format.fleet_words import FLEET_WORDS
from fedkey_models.format.layout import Task
from fedkey_models.inference.network import softmax
from fedkey_models.text.redaction import Typed
from tests import ROOT
from tests.other_base import other_base
from tests.planting import EMOJI, WORD, planted, raised, scrambled
from tests.samples import SENTENCES

ACCEPTED = "Jialat 0.001000\nшиок 0.000020\nstation 0.000100\n"  # the last is listed already


def without_context(bundle):
    tasks = {task: it._replace(context_tokens=0) for task, it in bundle.manifest.tasks.items()}
    return replace(bundle, manifest=replace(bundle.manifest, tasks=tasks))


def with_a_fleet_word(base):
    """Return a release that has accepted an unlisted word and expects it, and that word."""
    unlisted = (word + "z" for word in ("lol", "omg", "thank", "boy", "kid", "cat", "friend"))
    word = min(
        (word for word in unlisted if word not in base.lexicon.numbers),
        key=lambda word: len(base.tokenizer.encode_word(word)),
    )
    release = raised(base, Task.WORD, base.tokenizer.encode_word(word), by=12)
    return release.with_files({FLEET_WORDS: f"{word} 0.000200\n".encode()}), word


def releases(base):
    other, (token,) = other_base(base), base.tokenizer.encode_word("a")
    return {
        "first": base,
        "planted": planted(base),
        "widened": planted(base).with_shortlist({Task.WORD: 9000}),
        "noisy": raised(scrambled(scrambled(base), Task.EMOJI), Task.WORD, [token], by=6),
        "accepted": base.with_files({FLEET_WORDS: ACCEPTED.encode()}),
        "fleet_word": with_a_fleet_word(base)[0],
        "bad_words": base.with_files({FLEET_WORDS: b"a b\n"}),
        # Other bases: with other token ids, and with the same ids but other weights.
        "other": other,
        "other_planted": planted(other),
        "format_1": Bundle.load(ROOT / "tests/data/tiny"),
        "without_context": without_context(other),
        "retrained": base.with_files(
            {Task.WORD.weights_file: planted(base).files[Task.WORD.weights_file]}
        ),
    }


def write_release_vectors(base, folder):
    every, names = releases(base), {}
    for title, release in every.items():
        names[title] = digest(release.manifest.encode())
        # A device has the installed files already, so they are not on offer.
        for data in {release.manifest.encode(), *release.files.values()} - {*base.files.values()}:
            (folder / digest(data)).write_bytes(data)
    (folder / "releases.json").write_text(json.dumps(names))

    old = every["format_1"]
    for task in Task:
        logits = old.network(task).read_one(old.tokenizer.encode("see you")).logits
        logits.tofile(folder / f"{task}.format_1")

    noisy, (token,) = every["noisy"], base.tokenizer.encode_word("a")
    context = base.tokenizer.encode("my bank is")
    for task in Task:
        noisy.network(task).read_one(context).logits.tofile(folder / f"{task}.shortlisted")
    network = noisy.network(Task.WORD)
    softmax(network.read_on(token, network.read_one(context)).logits).tofile(folder / "read_on")
    held_back = [Typed(text) for text in SENTENCES[9:100:10]]
    found = {"word": WORD, "emoji": EMOJI, "context": context, "token": token}
    found |= {"typed": SENTENCES[:100], "follows": {t: judge(noisy, t, held_back) for t in Task}}
    (folder / "shortlist.json").write_text(json.dumps(found))
