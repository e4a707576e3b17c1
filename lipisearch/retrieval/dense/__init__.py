"""Searching by the vectors of an index that has an encoder."""
