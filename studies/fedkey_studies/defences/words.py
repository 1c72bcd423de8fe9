"""`fedkey study words`: which words a ballot finds, and what it tells about one person's word.

Devices choose their words and add their noise with the real code. The sums are plain.
"""

import string
from collections import Counter
from collections.abc import Sequence
from functools import partial
from random import Random

import numpy as np

from fedkey_device.federated.voting import MAX_ANSWERS, unlisted_words
from fedkey_device.store import RoundText, round_text
from fedkey_models.text import split
from fedkey_protocol.ballots.cells import FLIP_CHANCE, cells_of, fill_in, size_of
from fedkey_protocol.ballots.tally import MIN_TYPISTS, prefix_lengths, read_words
from fedkey_protocol.messages import Ballot
from fedkey_protocol.vectors import Whole
from fedkey_server.words.ballot_box import alphabet_of
from fedkey_sim.benchmark import split_users
from fedkey_studies.defences.trials import Trials
from fedkey_studies.output.result import Cell, Curves, Line, Result, Table
from fedkey_studies.run import StudyRun

FLEETS = 30, 100, 300
SHARES = 1 / 20, 1 / 10, 1 / 5, 1 / 3  # of the devices, that type each added word
ADDED, USES = 20, 2  # the words added for each share, and how often a typist types each
SUMS = 1, 12, 24, 48  # the honest devices in the sum that holds one person's answer
PROBES, TYPISTS = 100, 5  # the words that one person alone types, and the people who are tried
FALSE_ALARMS = 0.01


def words(trials: Trials, run: StudyRun) -> Result:
    users = split_users(trials.users).training
    ranked = sorted(users, key=lambda user: -sum(map(len, users[user])))[: FLEETS[-1]]
    texts = [round_text(users[user]) for user in ranked]
    Random(0).shuffle(texts)
    sizes = sorted({min(size, len(texts)) for size in FLEETS})
    found = [
        run.part(f"a fleet of {n}", list[Cell], partial(_found, trials, texts[:n])) for n in sizes
    ]
    learnt = [
        run.part(f"a sum of {n}", list[Cell], partial(_learnt, trials, texts[:n]))
        for n in SUMS
        if n <= len(texts)
    ]
    shares = [f"Found, of words that {share:.0%} type, %" for share in SHARES]
    false = f"Found, but typed by under {MIN_TYPISTS}"
    caught = f"caught at {FALSE_ALARMS:.0%} false alarms, %"
    curious = ["Read out, %", "Guess: AUC", f"Guess {caught}", f"After {MAX_ANSWERS} ballots, %"]
    lines = [
        Line(
            label=f"{row[0]} devices",
            x=[100 * share for share in SHARES],
            y=[float(cell or 0) for cell in row[1 : 1 + len(SHARES)]],
        )
        for row in found
    ]
    return Result(
        title="New words",
        tables=[
            Table(title="One ballot", columns=["Devices", *shares, "In all", false], rows=found),
            Table(
                title="A word that one person types",
                columns=["Honest devices in the sum", *curious],
                rows=learnt,
                decimals=2,
            ),
        ],
        plots=[Curves(title="Words found", x_label="typed by, %", y_label="found, %", lines=lines)],
        notes=[
            f"The fleets are drawn from the {len(texts)} training users with the most text. For "
            f"each share, {ADDED} random words of 3 to 10 letters are added, and each of their "
            f"typists types them {USES} times.",
            "`Read out` is the tally, run on the one sum. A guess is a likelihood-ratio test of a "
            "word that the aggregator already has in mind. It shows that someone in the sum typed "
            "the word, and not who.",
        ],
    )


def _found(trials: Trials, texts: Sequence[RoundText]) -> list[Cell]:
    rng, typed = Random(len(texts)), [list(text.training) for text in texts]
    added = {share: _made_up(trials, ADDED, rng) for share in SHARES}
    for share, group in added.items():
        for word in group:
            for messages in rng.sample(typed, max(1, round(share * len(texts)))):
                messages += [word] * USES
    texts = [text._replace(training=own) for text, own in zip(texts, typed, strict=True)]
    ballot, votes = _ballot(trials, rng), [unlisted_words(text, trials.base) for text in texts]
    counts = _summed(ballot, votes, rng)
    found = {w for w, _ in read_words(ballot, counts, len(votes), alphabet_of(trials.base))}
    typists = Counter(word for text in texts for word in _all_words(trials, text))
    shares = [100 * len(found.intersection(group)) / ADDED for group in added.values()]
    return [len(texts), *shares, len(found), sum(typists[word] < MIN_TYPISTS for word in found)]


def _learnt(trials: Trials, texts: Sequence[RoundText]) -> list[Cell]:
    rng, devices = Random(0), len(texts)
    others = [unlisted_words(text, trials.base) for text in texts[1:]]
    evidence, read = np.zeros((MAX_ANSWERS, TYPISTS, 2 * PROBES)), 0
    for typist in range(TYPISTS):
        probes = _made_up(trials, 2 * PROBES, rng)  # the person types the first half
        for turn in range(MAX_ANSWERS):
            ballot = _ballot(trials, rng)
            counts = _summed(ballot, [probes[:PROBES], *others], rng)
            share, odds = counts / devices, (1 - FLIP_CHANCE) / FLIP_CHANCE
            ratios = np.log(share * odds + (1 - share) / odds)
            evidence[turn, typist] = [ratios[cells_of(ballot, word)].sum() for word in probes]
        found = read_words(ballot, counts, devices, alphabet_of(trials.base))
        read += sum(word in probes[:PROBES] for word, _ in found)
    (auc, once), (_, repeated) = _detection(evidence[0]), _detection(evidence.sum(axis=0))
    return [devices, 100 * read / (TYPISTS * PROBES), auc, once, repeated]


def _detection(evidence: Whole) -> tuple[float, float]:
    """Return the AUC, and the percentage of typed words that are caught with few false alarms."""
    typed, other = evidence[:, :PROBES].reshape(-1, 1), evidence[:, PROBES:].ravel()
    auc = (typed > other).mean() + (typed == other).mean() / 2
    return float(auc), 100 * float((typed > np.quantile(other, 1 - FALSE_ALARMS)).mean())


def _ballot(trials: Trials, rng: Random) -> Ballot:
    lengths = prefix_lengths(len(alphabet_of(trials.base)))
    return Ballot(id=rng.randbytes(16).hex(), prefixes=lengths)


def _summed(ballot: Ballot, votes: Sequence[Sequence[str]], rng: Random) -> Whole:
    counts = np.zeros(size_of(ballot), np.uint16)
    for own in votes:
        counts += fill_in(ballot, own, rng.randbytes(32))
    return counts


def _made_up(trials: Trials, count: int, rng: Random) -> list[str]:
    """Return distinct unlisted words of random letters."""
    made: dict[str, None] = {}
    while len(made) < count:
        word = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 10)))
        if word not in trials.base.lexicon.numbers:
            made[word] = None
    return list(made)


def _all_words(trials: Trials, text: RoundText) -> set[str]:
    chunks = set(" ".join([*text.training, *(typed.text for typed in text.held_back)]).split())
    return {trials.base.language.stem(unit.text) for unit in split(" ".join(chunks))}
