id: no-utcnow
language: python
severity: warning
message: "`datetime.utcnow` returns a time with no zone"
note: It is deprecated since Python 3.12.
url: https://docs.python.org/3/library/datetime.html#datetime.datetime.utcnow
rule:
  pattern: datetime.datetime.utcnow()
fix: datetime.datetime.now(datetime.timezone.utc)
metadata:
  recoat:
    plugin:
      name: patterns
      version: 0.1.0
      description: Example rules that need no compiler.
    risk: A time with a zone cannot be compared with one that has none.
    example:
      before: started = datetime.datetime.utcnow()
      after: started = datetime.datetime.now(datetime.timezone.utc)
---
id: no-print
language: python
message: Library code prints instead of logging
ignores: ["scripts/**"]
rule:
  pattern: print($$$)
  not:
    matches: under-main
