name: CI

on:
  pull_request:
    # A squash merge makes the title a commit subject, so an edit needs a new check.
    types: [opened, synchronize, reopened, edited]
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: astral-sh/setup-uv@v7
      - name: Write the deny-list outside the checkout
        env:
          DENY_LIST: ${{ secrets.DENY_LIST }} # empty for a pull request from a fork
        run: |
          if [ -n "$DENY_LIST" ]; then
            printf '%s\n' "$DENY_LIST" > "$RUNNER_TEMP/deny-list.txt"
            echo "BUILDER_DENY_LIST=$RUNNER_TEMP/deny-list.txt" >> "$GITHUB_ENV"
          fi
      - if: github.event_name == 'pull_request'
        env:
          RANGE: ${{ github.event.pull_request.base.sha }}..${{ github.event.pull_request.head.sha }}
          TITLE: ${{ github.event.pull_request.title }}
        run: uv run builder dev validate --range="$RANGE" --title="$TITLE"
      - if: github.event_name != 'pull_request'
        run: uv run builder dev validate

  packages:
    runs-on: ubuntu-latest
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v5
      - id: list
        working-directory: packages
        run: echo "names=$(jq -cn '$ARGS.positional' --args builder-*)" >> "$GITHUB_OUTPUT"

  package:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.9", "3.13"]
        package: ${{ fromJSON(needs.packages.outputs.names) }}
    runs-on: ${{ matrix.os }}
    env:
      PACKAGE: ${{ matrix.package }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # some tests run the first release
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - run: uv build --package "$PACKAGE"
      - run: make test ARGS="packages/$PACKAGE tests/test_adapter_contract.py -m 'not harness'"

  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 35
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: astral-sh/setup-uv@v7
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the Codex sandbox make its namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
