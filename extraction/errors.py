class KeycellError(Exception):
    """A failure whose message is written for the user and names the cause."""


class InputError(KeycellError):
    """A file or value cannot be used as given."""


class ModelError(KeycellError):
    """A model or its encoder cannot be loaded."""
