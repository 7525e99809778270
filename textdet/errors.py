"""The one exception that commands show without a traceback."""


class TextdetError(Exception):
    """Something the user can put right; the message says what and how."""
