"""What to do about an error, in the command line's terms."""

from tagstudio.errors import DamagedError, KeptError, TagStudioError


def explain(error: TagStudioError) -> str:
    if roles := getattr(error, "roles", ()):
        pairs = ",".join(f"{role}=TITLE" for role in roles)
        hint = "TITLE may be none, or end in a unit such as :kHz or :ms."
        return f"{error} Give --columns {pairs}. {hint}"
    if isinstance(error, KeptError):
        return f"{error} Choose another name, or give --overwrite."
    if isinstance(error, DamagedError):
        return f"{error} `tagstudio check PROJECT --recover NEW` saves what can be saved."
    return str(error)
