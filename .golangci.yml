version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # The reducer must give the same State for the same inputs anywhere.
        group-is-plain-data:
          files: ["**/kafka/group/*.go", "**/kafka/verdict/*.go", "**/kafka/internal/**", "!$test"]
          list-mode: strict
          allow: [$gostd, partiscope/kafka/internal, partiscope/kafka/verdict, partiscope/kafka/input, partiscope/kafka/text]
        views-only-draw:
          files: ["**/views/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - partiscope/kafka/exchange
            - partiscope/kafka/group
            - partiscope/kafka/input
            - partiscope/kafka/text
            - partiscope/kafka/verdict
            - partiscope/views
            - charm.land/lipgloss/v2
            - charm.land/bubbles/v2/viewport
            - github.com/charmbracelet/x/ansi
        kafka-knows-no-screen:
          files: ["**/kafka/**", "!$test"]
          deny:
            - { pkg: partiscope/model, desc: imports run from model to kafka }
            - { pkg: partiscope/views, desc: imports run from model to views }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [partiscope]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
