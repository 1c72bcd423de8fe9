"""Replays one person as they type: each message is scored, and only then sent to the keyboard.

A sent message is the context of the next ones, and the personal model learns it. All of a person's
messages count as one conversation, and the personal mask is not trained again.
"""

from collections import Counter, deque
from collections.abc import Sequence

from fedkey_device.keyboard import Keyboard
from fedkey_device.personal.conversations import MAX_MESSAGES
from fedkey_device.store import scrubbed
from fedkey_device.suggest.cursor import MAX_CONTEXT_TOKENS, Cursor
from fedkey_device.suggest.predictor import Predictor
from fedkey_models.inference.network import Network, Reading
from fedkey_models.scoring import MISS
from fedkey_models.text.redaction import Typed
from fedkey_sim.scoring.typist import RETYPED_EVERY, Message, Typing, read_ahead

READ_AHEAD = 24  # messages; a reading takes 80 kB for each of their tokens


class _Readings:
    """One model's readings of the coming messages, which are far quicker to make in batches.

    A reading depends only on the text before its word, so it gives nothing away.
    """

    def __init__(self, messages: Sequence[Message], earlier: Sequence[Sequence[str]]) -> None:
        self._messages, self._earlier = messages, earlier
        self._network: Network | None = None
        self._ready: dict[int, dict[int, Reading]] = {}

    def pop(self, m: int, predictor: Predictor) -> dict[int, Reading]:
        """Return the readings before the words of message `m`, by the indices of their units."""
        # A keyboard changes its network when it judges anew how far to follow the release.
        if m not in self._ready or predictor.network is not self._network:
            self._network, coming = predictor.network, slice(m, m + READ_AHEAD)
            tokenizer, limit = (
                predictor.bundle.tokenizer,
                self._network.layout.description.context_tokens,
            )
            prefixes = [tokenizer.context_prefix(texts, limit) for texts in self._earlier[coming]]
            self._ready = {m + k: {} for k in range(len(prefixes))}
            found = read_ahead([predictor], self._messages[coming], prefixes, MAX_CONTEXT_TOKENS)
            for k, n, (reading,) in found:
                self._ready[m + k][n] = reading
        return self._ready.pop(m)


def replay(plain: Predictor, keyboard: Keyboard, texts: Sequence[str]) -> tuple[Typing, Typing]:
    """Score a predictor that learns nothing, and a keyboard that knows the person's history."""
    messages, earlier = list(map(Message, texts)), _contexts(keyboard, texts)
    found = Typing([], Counter()), Typing([], Counter())
    readings = _Readings(messages, earlier), _Readings(messages, earlier)
    for m, message in enumerate(messages):
        cursors = {n: Cursor.after(message.text[: message.units[n].start]) for n in message.words}
        plain.continue_after(earlier[m])
        predictors = plain, keyboard.predictor_for()
        for predictor, ahead, (ranks, counts) in zip(predictors, readings, found, strict=True):
            known, own, is_retyped = ahead.pop(m, predictor), [], m % RETYPED_EVERY == 0
            predictor.expect(list(known.values()))
            for n, cursor in cursors.items():
                if n in known:
                    predictor.reader.take(message.units[:n], known[n])
                if cursor and not cursor.typed:  # otherwise the word is part of a secret or a link
                    context = cursor.context(predictor)
                    own.append(message.rank(n, predictor, context))
                    counts["saved"] += is_retyped and message.keys_saved(n, predictor, context)
            ranks += (own + [MISS] * message.questions)[: message.questions]
            counts["characters"] += is_retyped * len(message.text)
        keyboard.learn(texts[m], prepare=False)  # the next contexts are read ahead
    return found


def _contexts(keyboard: Keyboard, texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Return for each message the ones before it, as the keyboard will have kept them."""
    kept, contexts = deque(keyboard.store.texts(), MAX_MESSAGES), []
    for text in texts:
        contexts.append(tuple(kept))
        kept.append(scrubbed(Typed(text)).text)
    return contexts
