"""Measurements that one command repeats: published systems, and fedkey's own defences."""
