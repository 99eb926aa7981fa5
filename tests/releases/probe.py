"""Says what the installed packages have under some full names. It runs on every Python from 2.7 on.

It reads {"names": [...], "proofs": [...]} from the file that it is given, and writes the answer over it.
"""

import importlib
import inspect
import json
import re
import sys
import warnings

DEPRECATION = re.compile(r"deprecat|RemovedIn|will be removed", re.I)
# In a longer function or further down a docstring, the word is more often about one parameter.
SHORT_BODY, OPENING = 25, 200
DJANGO_APPS = ("auth", "contenttypes", "sessions", "sites", "admin", "messages", "staticfiles")


def prepare(names):
    if any(name.startswith("django.") for name in names):
        import django
        from django.conf import settings

        settings.configure(INSTALLED_APPS=["django.contrib." + app for app in DJANGO_APPS], SECRET_KEY="k")
        django.setup()
    # Some libraries warn of other things as they are first imported.
    for root in {name.split(".")[0] for name in names if "." in name} - {"setuptools"}:
        attempt(importlib.import_module, root)


def attempt(function, *arguments):
    try:
        return True, function(*arguments)
    except BaseException:
        return False, None


def source_of(thing):
    owners = inspect.getmro(thing) if inspect.isclass(thing) else [getattr(thing, "fget", thing)]
    return "\n".join(attempt(inspect.getsource, owner)[1] or "" for owner in owners)


def find(name):
    """Return whether the name exists, what it holds, and what holds it."""
    words = name.split(".")
    for count in range(len(words), 0, -1):
        exists, thing = attempt(importlib.import_module, ".".join(words[:count]))
        if exists:
            break
    else:
        # A module for another system is listed, though it cannot be imported.
        return name in getattr(sys, "stdlib_module_names", ()), None, None
    owner = None
    for word in words[count:]:
        owner, (exists, thing) = thing, attempt(getattr, thing, word)
        if not exists and inspect.isclass(owner):
            assigned = r"\bself\.%s(: [^=\n]+)? = |^    %s: " % (word, word)
            exists = any(word in vars(base) for base in inspect.getmro(owner))
            exists = exists or bool(re.search(assigned, source_of(owner), re.M))
        if not exists:
            return False, None, owner
    return True, thing, owner


def is_marked(thing):
    doc = (
        inspect.cleandoc(getattr(thing, "__doc__", None) or "")
        if callable(thing) or hasattr(thing, "fget")
        else ""
    )
    if inspect.isclass(thing):
        thing = vars(thing).get("__init__", vars(thing).get("__new__"))
    body = source_of(thing).replace(getattr(thing, "__doc__", None) or "\0", "") if thing is not None else ""
    return bool(
        DEPRECATION.search(doc[:OPENING])
        or re.search(r"^\.\. deprecated::", doc, re.M)
        or (body.count("\n") < SHORT_BODY and DEPRECATION.search(body))
    )


def describe(name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exists, thing, owner = find(name)
    answer = {"exists": exists, "in_function": inspect.isroutine(owner), "in_class": inspect.isclass(owner)}
    if thing is None:
        return answer
    warns = any(DEPRECATION.search(each.category.__name__ + str(each.message)) for each in caught)
    answer["deprecated"] = warns or (not inspect.ismodule(thing) and bool(attempt(is_marked, thing)[1]))
    if not callable(thing):
        return answer
    signature = attempt(lambda: inspect.signature(inspect.unwrap(thing)))[1]
    listed = [each for each in signature.parameters.values() if each.name != "self"] if signature else []
    answer["parameters"] = [[each.name, each.kind.name, repr(each.default)] for each in listed]
    if not listed or any(each.kind == each.VAR_KEYWORD for each in listed) or hasattr(thing, "__wrapped__"):
        code = source_of(thing).replace(getattr(thing, "__doc__", None) or "\0", "")
        answer["quoted"] = sorted(set(re.findall(r"""["'](\w+)["']""", code)))
    return answer


def describe_all(names):
    """setuptools brings a distutils of its own, so it is asked about last."""
    first = {name: describe(name) for name in names if not name.startswith("setuptools.")}
    if sys.version_info >= (3, 12) and len(first) < len(names):
        importlib.import_module("_distutils_hack").add_shim()
    return dict(first, **{name: describe(name) for name in names if name not in first})


def main(path):
    with open(path) as file:
        asked = json.load(file)
    warnings.simplefilter("ignore")
    prepare(asked["names"])
    answer = {
        "names": describe_all(asked["names"]),
        "proofs": {code: attempt(eval, compile(code, "proof", "exec"), {})[0] for code in asked["proofs"]},
    }
    with open(path, "w") as file:
        json.dump(answer, file)


if __name__ == "__main__":
    main(sys.argv[1])
