"""Metadata: its values as segments store them, and the types by which an index reads them."""
