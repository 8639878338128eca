"""The window. No other package imports Qt."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide replaces `__import__` to offer `from __feature__ import …`, and then reads the source of
# every module that is imported. That takes an eighth of the time of all imports.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
