name: kind

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  kind:
    # Docker and kind come with the runner.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      FIELDGATE_IMAGE: fieldgate:e2e
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - run: tests/e2e/image
      - run: tests/e2e/kind
