"""Federate a next-token model of your own on a log, with one device for each of its users.

    python examples/own_language_model.py [LOG]... [--out FOLDER]

FOLDER gets rounds.csv and the aggregator's data, from which a stopped run resumes. The program
needs the `studies` extra.
"""

import argparse
from pathlib import Path

from torch import nn

from fedkey_models.bundle import Bundle
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.logs import by_user, read_logs
from fedkey_studies.federation import Federation
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.models.recurrent import in_rows, next_symbol_loss
from fedkey_studies.task import Task, pooled

ROW, MOST_TOKENS = 20, 400  # in an example, and of one user


class Gru(nn.Module):
    def __init__(self, tokens: int, width: int = 32) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.head = nn.Linear(width, tokens)

    def forward(self, tokens):
        return self.head(self.gru(self.embedding(tokens))[0])


def train(logs: list[Path], out: Path, bundle: Bundle, rounds: int = 20) -> tuple[float, float]:
    """Return the top-1 accuracy on users who did not take part, before and after training."""
    users, tokenizer = [], bundle.tokenizer
    for messages in by_user(read_logs(logs)).values():
        tokens = [token for message in messages for token in tokenizer.encode(message)]
        if len(tokens) > ROW:
            users.append(in_rows(tokens[-MOST_TOKENS:], ROW))
    held_out = pooled([user[-2:] for user in users[::5][:100]])  # each token has 10,000 scores
    del users[::5]

    learner = Learner(Task(lambda: Gru(tokenizer.size), next_symbol_loss, accuracy, users))
    how = Training(rate=1.0, batch=8)
    federation = Federation(learner, RuleName.FEDADAM, rounds, 12, how, pace=3, plain=True)
    return learner.score(learner.start, held_out), learner.score(federation.run(out), held_out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--out", type=Path, default="runs/own-language-model")
    given = parser.parse_args()
    before, after = train(given.logs, given.out, Bundle.load())
    print(f"Next token, top-1: {before:.1f}% before, {after:.1f}% after.")
