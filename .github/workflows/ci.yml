name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          # The Makefile names the linter's version, whose build is cached too.
          cache-dependency-path: |
            go.sum
            Makefile
      - name: Cache Kafka's jars
        uses: actions/cache@v4
        with:
          path: ~/.cache/partiscope/kafka-*
          key: kafka-${{ hashFiles('compose/pom.xml', 'compose/kafka.sh', 'Makefile') }}
          restore-keys: kafka-
      - run: .ci/run
