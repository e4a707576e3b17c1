"""Searching words by their translations and synonyms, and weighing them by what they say."""
