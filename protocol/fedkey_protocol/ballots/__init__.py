"""Ballots, by which a fleet finds the words that many of its people type.

A ballot is a vector of bits, called cells, which travels in the secure sum as an update does. For
each of its unlisted words, a device sets one cell for each of a few prefixes, and three for the
whole word. A hash says which cells these are. The device then flips every bit with a fixed chance
(randomised response, as in RAPPOR: Erlingsson et al. 2014).

The aggregator adds up the sums of many rounds. It spells a word out by extending only those
prefixes whose cells stand out from the flips (as in PEM: Wang et al. 2021). The cells of a word
that few people type do not stand out, so its letters cannot be read from the counts.

`cells.py` is the device's side and `tally.py` the aggregator's. docs/words.md states the privacy.
"""
