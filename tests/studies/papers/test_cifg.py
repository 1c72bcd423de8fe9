import random
from collections import Counter

import pytest

from fedkey_sim.benchmark import is_held_out
from fedkey_studies.models.ngram import DISCOUNT, NGram
from tests.samples import users, write_log
from tests.studies.commands import in_process_pool, study


def kneser_ney(grams, context, word):
    """By the book."""
    size = len(context) + 1
    if size == 3:
        counts = Counter(grams)
    else:
        counts = Counter(it[1:] for it in {gram[-size - 1 :] for gram in grams})
    after = {gram[-1]: n for gram, n in counts.items() if gram[:-1] == context}
    if not context:
        return after.get(word, 0) / sum(after.values())
    lower = kneser_ney(grams, context[1:], word)
    if not after:
        return lower
    kept = max(after.get(word, 0) - DISCOUNT, 0)
    return (kept + DISCOUNT * len(after) * lower) / sum(after.values())


@pytest.mark.parametrize("context", [("", ""), ("", "b"), ("a", "b"), ("x", "c"), ("a", "x")])
def test_the_ngram_is_kneser_neys(context):
    rng = random.Random(0)
    messages = [list("abcde"), *(rng.choices("abcde", [9, 5, 3, 1, 1], k=6) for _ in range(9))]
    grams = [("", "", *it)[n : n + 3] for it in messages for n in range(len(it))]
    odds = NGram(map(" ".join, messages), 3).odds(list(context))
    assert odds[1:] / odds.sum() == pytest.approx([kneser_ney(grams, context, w) for w in "abcde"])


def test_only_words_are_ranked_and_an_unknown_one_is_a_miss():
    model = NGram(["Well, it’s late"] * 3 + ["well, we go", "well!"], 3)
    assert model.ranks("Well, it's odd. Well, we").tolist()[:3] == [0, 0, 3]
    assert model.ranks("well, we").tolist() == [0, 1]


def test_a_tiny_run_learns_from_the_training_users_alone(tmp_path, tiny_folder, monkeypatch):
    monkeypatch.setattr("fedkey_sim.fleet.launch.Pool", in_process_pool)
    log = write_log(tmp_path / "log.jsonl", users(24), planted="the dog is going to the beach")
    read = []
    monkeypatch.setattr(
        "fedkey_studies.papers.cifg.NGram", lambda text, n: NGram(read.extend(text) or read, n)
    )
    with log.open("a") as file:
        user = next(filter(is_held_out, users(24)))
        file.write(f'{{"user": "{user}", "time": "2024-01-01T00:00:00", "text": "zebra"}}\n')
    (tmp_path / "public.txt").write_text("giraffe\n")
    options = "--model", tiny_folder, "--data", tmp_path / "public.txt", "--rounds", 2
    (table,) = study("cifg", log, *options, "--out", tmp_path / "out").tables
    assert {"zebra", "giraffe"} & set(read) == {"giraffe"}
    for model in "N-gram", "Central CIFG", "Federated CIFG":
        assert table.cell(model, "Top-1") > table.cell("Base CIFG", "Top-1")
