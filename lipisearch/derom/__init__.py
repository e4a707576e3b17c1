"""Language identification, transliteration and decoding: Roman text to native script."""
