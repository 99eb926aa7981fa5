"""An example plugin: a granted file, imports, a survey, an option and `finish`."""

from recoat_sdk import Option, Plugin

from rules.deprecated import deprecated, survey
from rules.moved import TABLE, chain, moved

plugin = Plugin(
    name="renames",
    rules=[moved, chain, deprecated],
    languages=["python"],
    options={"decorator": Option("deprecated", "The name of the decorator that marks a deprecation.")},
    edit=[TABLE],
    survey=survey,
)
