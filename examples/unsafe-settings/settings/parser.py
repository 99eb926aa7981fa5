"""Turns the text of a settings file into a dictionary."""


def parse_value(text):
    """A value is a Python literal: a number, a string, a list and so on."""
    return eval(text.strip())


def parse(text):
    values = {}
    for line in text.splitlines():
        line = line.strip()
        if not line or line.startswith("#"):
            continue
        name, equals, value = line.partition("=")
        if not equals:
            raise ValueError(f"expected name = value, found {line!r}")
        values[name.strip()] = parse_value(value)
    return values
