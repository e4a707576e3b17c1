"""Training the table of translations between English and one language."""
