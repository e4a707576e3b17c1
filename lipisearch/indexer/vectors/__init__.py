"""Vectors of the documents' sentences: the model that makes them, and how they are stored."""
