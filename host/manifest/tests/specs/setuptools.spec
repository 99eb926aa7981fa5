=== setup.cfg read
[options]
install_requires =
    acme>=1  # why

    # a comment
    old; python_version < "3.8"
tests_require = checker; mocker>=2

[options.extras_require]
tls = file: tls.txt, more.txt
all =
    %(tls)s
    everything

[flake8]
install_requires = not this
---
3 Runtime acme>=1
6 Runtime old; python_version < "3.8" (not here)
7 Dev("test") checker
7 Dev("test") mocker>=2
13 Extra("all") everything
include Extra("tls") tls.txt
include Extra("tls") more.txt
=== setup.cfg raise acme 2.1
[options]
install_requires = acme >= 1, < 2
---
[options]
install_requires = acme >= 2.1, < 3
=== setup.cfg add new
[options]
install_requires =
	acme  # why

zip_safe = no
---
[options]
install_requires =
	acme  # why
	new

zip_safe = no
=== setup.cfg add new
[options]
packages = find:
---
error: setup.cfg has no plain list of dependencies to add new to; add it by hand
=== setup.cfg start new
[options]
packages = find:

[flake8]
---
[options]
packages = find:
install_requires =
    new

[flake8]
=== setup.cfg adopt alone
[metadata]
classifiers =
    Programming Language :: Python :: 2
    Programming Language :: Python :: 2.7
    Programming Language :: Python :: 3
    Programming Language :: Python :: 3.6
    Programming Language :: Python :: 3.7
[options]
python_requires = >=2.7, !=3.0.*
---
[metadata]
classifiers =
    Programming Language :: Python :: 3
    Programming Language :: Python :: 3.13
[options]
python_requires = >=3.13
=== setup.py read
BASE = ["acme>=1", "quoted; os_name == \"posix\""]
needs = BASE + read("more.txt")
if sys.version_info < (3,):
    needs.append("backport")
extras = {"tls": ("secure",), ':python_version < "3"': ["old"]}
extras["docs"] = """
    writer>=2  # why
""".splitlines()
if __name__ == "__main__":
    setup(name="not-this", install_requires=needs, extras_require=extras,
          tests_require=["checker", "own==" + VERSION, f"other=={VERSION}"])
---
1 Runtime acme>=1
1 Runtime quoted; os_name == "posix"
4 Runtime backport (conditional)
5 Extra("tls") secure
5 Runtime old; python_version < "3" (not here)
7 Extra("docs") writer>=2
11 Dev("test") checker
computed 2
computed 11
=== setup.py read
print "Python 2"
options = dict(extras_require=dict(tls=["secure"]))
options["install_requires"] = loop = loop + ["acme"]
---
2 Extra("tls") secure
3 Runtime acme
=== setup.py raise acme 3.1
if PY2:
    needs = ['acme<2']
else:
    needs = ['acme>=2,<3']
setup(name='acme', install_requires=needs)
---
if PY2:
    needs = ['acme<2']
else:
    needs = ['acme>=3.1,<4']
setup(name='acme', install_requires=needs)
=== setup.py add new; python_version >= '3.13'
setup(install_requires=['acme'])
---
setup(install_requires=['acme', 'new; python_version >= "3.13"'])
=== setup.py add new
setup(install_requires=())
---
setup(install_requires=("new",))
=== setup.py start new
setup(install_requires=read("requirements.txt"))
---
error: setup.py has no plain list of dependencies to add new to; add it by hand
=== setup.py start new
setuptools.setup(
    name='own',
)
---
setuptools.setup(
    name='own',
    install_requires=['new'],
)
=== setup.py adopt
PYTHONS = '>=3.6, <3.10'
setup(python_requires=PYTHONS, classifiers=[
    'Programming Language :: Python :: 3.9'])
---
PYTHONS = '>=3.6, <3.14'
setup(python_requires=PYTHONS, classifiers=[
    'Programming Language :: Python :: 3.9',
    'Programming Language :: Python :: 3.13'])
=== setup.py adopt
setup(classifiers="""\
Programming Language :: Python :: 3.9
Topic :: Utilities
""".splitlines())
---
setup(classifiers="""\
Programming Language :: Python :: 3.9
Programming Language :: Python :: 3.13
Topic :: Utilities
""".splitlines())
=== setup.py split 2.1
setup(install_requires=[
    'acme==1.24',
])
---
setup(install_requires=[
    'acme==1.24; python_version < "3.13"',
    'acme==2.1; python_version >= "3.13"',
])
=== tox.ini read
[testenv]
deps =
    checker>=7
    py38: backport
---
3 Dev("test") checker>=7
=== setup.py raise acme 2.1
checks = ['acme']
setup(tests_require=checks, extras_require={'dev': [*checks, 'other']})
---
checks = ['acme>=2.1']
setup(tests_require=checks, extras_require={'dev': [*checks, 'other']})
