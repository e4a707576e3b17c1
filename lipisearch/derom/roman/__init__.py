"""The parts of the romanizer: a convention, a model that chooses within it, and English loans."""
