"""The error that users are meant to see."""


class LipisearchError(Exception):
    """A mistake in the input or the request. The message is one line that names the place."""
