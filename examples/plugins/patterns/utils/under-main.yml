id: under-main
language: python
rule:
  inside:
    kind: if_statement
    stopBy: end
    has:
      field: condition
      regex: ^__name__ == .__main__.$
