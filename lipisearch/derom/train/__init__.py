"""Building the models from a data folder. Needs the `train` extra and KenLM's `lmplz`."""
