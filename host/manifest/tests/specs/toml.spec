=== pyproject.toml read
[build-system]
requires = ["builder"]

[project]
dependencies = ["acme (>=1,<2)", "near", "old; python_version < \"3.9\""]
optional-dependencies.tls = ['acme[tls]']

[dependency-groups]
test = ["checker", { include-group = "lint" }]

[tool.uv]
dev-dependencies = ["linter==1"]
constraint-dependencies = ["deep<3"]
sources.near = { workspace = true }
---
5 Runtime acme>=1,<2
5 Runtime near (no index)
5 Runtime old; python_version < "3.9" (not here)
6 Extra("tls") acme[tls]
9 Dev("test") checker
12 Dev("dev") linter==1
13 Constraint deep<3
=== pyproject.toml read
[tool.poetry.dependencies]
python = "^3.8"
caret = "^0.2.3"
tilde = { version = "~1.2", extras = ["fast"], optional = true }
either = "^1.2 || ^2"
split = [
    { version = "1.9", python = "<3.9" },
    { version = "^2", python = "^3.9.1", markers = "os_name == 'posix' or os_name == 'nt'" },
]
fork = { git = "git@example.com:a/fork.git", tag = "v1" }

[tool.poetry.extras]
speed = ["Tilde"]

[tool.poetry.group.test.dependencies]
checker = "*"
---
3 Runtime caret>=0.2.3,<0.3
4 Extra("speed") tilde[fast]>=1.2,<1.3
5 Runtime either>=1.2,<3
7 Runtime split==1.9; python_version < "3.9" (not here)
8 Runtime split>=2,<3; python_full_version >= "3.9.1" and python_version < "4" and (os_name == 'posix' or os_name == 'nt')
10 Runtime fork @ git+ssh://git@example.com/a/fork.git@v1 (no index)
16 Dev("test") checker
=== pyproject.toml read
[project]
dynamic = ["dependencies"]
[tool.setuptools.dynamic]
dependencies = { file = ["deps.txt"] }
---
include Runtime deps.txt
=== pyproject.toml read
[project]
name = "a"
name = "b"
---
error: pyproject.toml:3: this is not valid TOML: duplicate key
=== pyproject.toml raise acme 2.1
[project]
description = "acme>=1"
dependencies = [
  'acme (>=1,<2)',  # why
]
optional-dependencies = { tls = ["acme[tls]"], old = ["acme<2; python_version > \"3\""] }
---
[project]
description = "acme>=1"
dependencies = [
  'acme (>=2.1,<3)',  # why
]
optional-dependencies = { tls = ["acme[tls]"], old = ["acme<3; python_version > \"3\""] }
=== pyproject.toml raise acme 2.1
[project]
dependencies = ["acme\u003e=1"]
---
error: pyproject.toml:2: the version of acme is not written as one plain string; change it by hand
=== pyproject.toml raise acme 3.0
[tool.poetry.dependencies]
acme = [
    { version = "1.9", python = "<3.9" },
    { version = "^2", python = ">=3.9" },
]
---
[tool.poetry.dependencies]
acme = [
    { version = "1.9", python = "<3.9" },
    { version = "^3.0", python = ">=3.9" },
]
=== pyproject.toml add new; python_version >= "3.13"
[project]
dependencies = [
    "acme"  # why
]
---
[project]
dependencies = [
    "acme",  # why
    "new; python_version >= '3.13'"
]
=== pyproject.toml add new
[project]
name = "a"
urls.home = "here"
urls.docs = "there"

[project.entry-points.group]
a = "b"

[[project.authors]]
name = "c"
---
[project]
name = "a"
urls.home = "here"
urls.docs = "there"
dependencies = ["new"]

[project.entry-points.group]
a = "b"

[[project.authors]]
name = "c"
=== pyproject.toml add new
[project]
dynamic = ["dependencies"]
---
error: pyproject.toml has no plain list of dependencies to add new to; add it by hand
=== pyproject.toml add new.lib[fast]>=1; python_version >= "3.13"
[tool.poetry.dependencies]
python = "^3.8"
split = [
    { version = "1" },
]  # why

[tool.poetry.dependencies.long]
version = "1"
---
[tool.poetry.dependencies]
python = "^3.8"
split = [
    { version = "1" },
]  # why
"new.lib" = { version = ">=1", extras = ["fast"], markers = "python_version >= '3.13'" }

[tool.poetry.dependencies.long]
version = "1"
=== pyproject.toml adopt
[project]
requires-python = ">=3.9,<3.12"
classifiers = [
    "Programming Language :: Python :: 3.11",
    "Programming Language :: Python :: 3.9",
    "Typing :: Typed",
]
---
[project]
requires-python = ">=3.9,<3.14"
classifiers = [
    "Programming Language :: Python :: 3.11",
    "Programming Language :: Python :: 3.13",
    "Programming Language :: Python :: 3.9",
    "Typing :: Typed",
]
=== pyproject.toml adopt
[project]
classifiers = ["Programming Language :: Python :: 3"]
---
nothing
=== Pipfile read
[[source]]
name = "index"

[packages]
acme = "==1.0"
windows = { version = "*", sys_platform = "== 'win32'" }

[dev-packages]
own = { path = ".", editable = true }
---
5 Runtime acme==1.0
6 Runtime windows; sys_platform == 'win32' (not here)
9 Dev("dev") own @ . (no index)
=== Pipfile raise acme 2.1
[packages]
acme = {extras = ["fast"], version = "~=1.0"}
---
[packages]
acme = {extras = ["fast"], version = "~=2.1"}
=== Pipfile add new
[packages]

[dev-packages]
---
[packages]
new = "*"

[dev-packages]
=== Pipfile adopt
[requires]
python_full_version = "3.8.10"
---
[requires]
python_version = "3.13"
=== pyproject.toml split 2.1
[project]
dependencies = ["acme~=1.24; os_name == 'posix'", "other"]
---
[project]
dependencies = ["acme~=1.24; os_name == 'posix' and python_version < '3.13'", "acme~=2.1; os_name == 'posix' and python_version >= '3.13'", "other"]
=== pyproject.toml split 2.1
[tool.poetry.dependencies]
acme = "^1.24"
[tool.poetry.group.a.dependencies]
acme = { version = "1.24", extras = ["fast"] }
[tool.poetry.group.b.dependencies]
acme = [
  { version = "1.0", python = "<3.9" },
  { python = ">=3.9", version = "1.24" }
]
---
[tool.poetry.dependencies]
acme = [
    { version = "^1.24", python = "<3.13" },
    { version = "^2.1", python = ">=3.13" },
]
[tool.poetry.group.a.dependencies]
acme = [
    { version = "1.24", python = "<3.13", extras = ["fast"] },
    { version = "2.1", python = ">=3.13", extras = ["fast"] },
]
[tool.poetry.group.b.dependencies]
acme = [
  { version = "1.0", python = "<3.9" },
  { python = ">=3.9,<3.13", version = "1.24" },
  { python = ">=3.9,>=3.13", version = "2.1" }
]
