id: docker-maintainer
language: text
severity: warning
files: ["**/Dockerfile", "*.dockerfile"]
message: MAINTAINER is deprecated
rule:
  regex: '^MAINTAINER +(?<who>[^"\\$\n]+)$'
fix: LABEL maintainer="$who"
metadata:
  recoat:
    grade: safe
    example:
      file: Dockerfile
      before: MAINTAINER ops@example.com
      after: LABEL maintainer="ops@example.com"
