from collections import Counter
from copy import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fedkey_models.format.layout import Task
from fedkey_models.format.recipe import RARE
from fedkey_models.format.weights import quantize
from fedkey_models.scoring import hits
from fedkey_models.text.tokenizer import CONTINUE, START
from fedkey_models.training import local
from fedkey_models.training.batches import pack
from fedkey_models.training.local import MAX_TOKENS, choose_text, count_examples
from fedkey_models.training.withholding import LIFETIME_REPEATS, MAX_SHARED_ROWS, shared_weights
from fedkey_protocol.rules.keep_drop import KeepDrop
from fedkey_protocol.vectors import COUNT_CAP
from tests.samples import SENTENCES


def train(bundle, task, messages, **options):
    rng = np.random.default_rng(0)
    stream = pack([bundle.tokenizer.encode(message) for message in messages])
    return bundle.trainer(task).train(bundle.weights(task), stream, rng, **options)


@pytest.mark.parametrize("task", Task)
def test_local_training_learns_the_devices_text(base, task):
    messages = ["the quiet table sings 👻"] * 400
    weights = quantize(base.layout(task), base.weights(task) + train(base, task, messages))
    assert not hits(base, task, messages[:1]).all()
    assert hits(base.with_files({task.weights_file: weights}), task, messages[:1]).all()


def test_a_pull_keeps_the_update_smaller(tiny):
    free, pulled = (train(tiny, Task.WORD, SENTENCES, pull=pull) for pull in (0, 0.5))
    assert np.linalg.norm(pulled) < 0.8 * np.linalg.norm(free)


def test_a_round_takes_a_bounded_amount_of_text(base):
    rng = np.random.default_rng(0)
    stream, taught = choose_text(Task.WORD, base.lexicon.words[:9000], base.tokenizer, rng)
    assert len(stream) - 1 == taught == MAX_TOKENS <= COUNT_CAP


def test_a_phrase_counts_twice_at_most_wherever_it_stands(base):
    messages = [f"{word} my bank is evil {word}" for word in " ".join(SENTENCES).split()[:200]]
    messages += ["my bank is evil " * 30, "see you at the park", *["dog"] * 200]
    stream, _ = choose_text(Task.WORD, messages, base.tokenizer, np.random.default_rng(0))
    assert [np.sum(stream == base.tokenizer.encode(w)[1]) for w in ("evil", "park")] == [2, 1]
    assert np.sum(stream == base.tokenizer.encode("dog")[1]) <= 4


def test_a_message_is_read_after_its_predecessor_or_alone(base):
    words = [base.lexicon.words[n] for n in np.flatnonzero(base.lexicon.lengths == 1)[:900]]
    place = {base.tokenizer.encode(word)[1]: n for n, word in enumerate(words)}
    taught = Counter(dict.fromkeys(words[::7], LIFETIME_REPEATS))
    rng = np.random.default_rng(0)
    stream, _ = choose_text(Task.WORD, words, base.tokenizer, rng, taught, context_tokens=48)
    starts, places = stream[:-1:2], np.array([place[token] for token in stream[1::2]])
    assert sorted(places) == [n for n in range(len(words)) if n % 7]  # each once, if not used up
    assert all(taught[words[n]] == 1 for n in places)
    assert starts[0] == START
    assert set(np.diff(places)[starts[1:] == CONTINUE]) == {1}
    assert 0.4 < np.mean(starts == CONTINUE) < 0.6


@pytest.mark.parametrize(("task", "context_tokens"), [(Task.WORD, 0), (Task.EMOJI, 48)])
def test_a_model_without_context_reads_each_message_alone(tiny, task, context_tokens):
    rng = np.random.default_rng(0)
    stream, _ = choose_text(task, SENTENCES, tiny.tokenizer, rng, None, context_tokens)
    assert len(stream) > 20
    assert CONTINUE not in stream


def test_no_messages_make_an_empty_stream(tiny):
    stream, examples = choose_text(
        Task.WORD, [], tiny.tokenizer, np.random.default_rng(0), None, 48
    )
    assert (stream.tolist(), examples) == ([START], 0)


def test_a_release_that_calls_every_token_common_gets_few_rows_all_the_same(base):
    lying, layout = copy(base.tokenizer), base.layout(Task.WORD)
    lying.frequency = np.linspace(0.9, 0.1, lying.size)
    rows = layout.split(shared_weights(layout, lying, RARE))["embedding"].any(axis=1)
    assert np.flatnonzero(rows).tolist() == list(range(MAX_SHARED_ROWS))


def test_emoticons_are_emoji_lessons_and_come_with_as_many_quiet_messages(tiny):
    messages = ["you :)", "you 🎉 :(", *["you"] * 20]
    assert count_examples(Task.EMOJI, messages, tiny.tokenizer, up_to=99) == 3
    stream, taught = choose_text(Task.EMOJI, messages, tiny.tokenizer, np.random.default_rng(0))
    assert (taught, np.sum(stream == 1)) == (3, 5)


@pytest.mark.parametrize("task", Task)
def test_training_on_the_rows_in_use_equals_training_on_all(base, task, monkeypatch):
    options = {"run_at": KeepDrop().run_at, "pull": 0.1}
    narrow = train(base, task, SENTENCES[:40], **options)
    monkeypatch.setattr(local, "renumbered", lambda batch, size: (np.arange(size), batch))
    assert narrow.any()
    assert_allclose(narrow, train(base, task, SENTENCES[:40], **options), atol=1e-5)
