"""Reading documents, analyzing text, and writing and opening segments."""
