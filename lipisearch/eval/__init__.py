"""Qrels, runs and measures."""
