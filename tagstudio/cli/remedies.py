"""What to do about an error, in the command line's terms."""

from tagstudio.errors import DamagedError, KeptError, TagStudioError


def remedy(error: TagStudioError) -> str:
    """A sentence to put after the error, or nothing."""
    if roles := getattr(error, "roles", ()):
        pairs = ",".join(f"{role}=TITLE" for role in roles)
        hint = "TITLE may be none, or end in a unit such as :kHz or :ms."
        return f" Give --columns {pairs}. {hint}"
    if isinstance(error, KeptError):
        return " Choose another name, or give --overwrite."
    if isinstance(error, DamagedError):
        return " `tagstudio check PROJECT --recover NEW` saves what can be saved."
    return ""
