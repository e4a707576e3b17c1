"""Scoring, alignment and highlights."""
