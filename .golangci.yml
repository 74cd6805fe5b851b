version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - errorlint
    - funlen
    - gocognit
    - misspell
    - unconvert
  settings:
    funlen:
      lines: 80
      statements: 60
    gocognit:
      min-complexity: 30
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A table of cases is long without being hard to follow.
      - path: _test\.go
        linters: [funlen]
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
