"""The server: beside Meilisearch, and under load."""
