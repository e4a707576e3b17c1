"""Training the romanizer."""
