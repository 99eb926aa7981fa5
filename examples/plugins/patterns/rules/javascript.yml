id: no-substr
language: javascript
severity: warning
message: "`substr` is deprecated"
rule:
  pattern: $TEXT.substr($START)
fix: $TEXT.slice($START)
metadata:
  recoat:
    risk: The object may not be a string.
    once: false
    example:
      before: const rest = line.substr(1);
      after: const rest = line.slice(1);
