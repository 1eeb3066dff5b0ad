name: Upgrade

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  upgrade:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The last release is built from its commit.
          fetch-depth: 0
      - uses: ./.github/actions/toolchain
      - run: tests/e2e/upgrade
