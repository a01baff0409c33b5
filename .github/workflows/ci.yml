# This workflow has never been run: it has only been checked with actionlint. The suites have run on Linux and
# under Wine, so expect the first runs on macOS, Windows itself and the desktop editor to need fixes.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    # Weekly, so that Insiders shows a change to the internals that the gate rests on before users get it.
    - cron: '17 5 * * 1'

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  unit:
    name: Unit tests on ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        node: [20, 24]
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci --include=dev
      - run: npm test
      - run: npx mocha --timeout 180000 'test/real/commands/*.test.ts' test/real/windows/commands.test.ts

  # Lint, types and every suite: sandbox, real clients, code-server, full disk, and both ways to install.
  linux:
    name: Everything on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # One test installs from this clone's git URL.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      # The script names Debian's packages, and the tests make namespaces, which takes a privileged container.
      - name: Run .ci/run on Debian
        run: >-
          docker run --rm --init --privileged
          --volume "$PWD:/project" --workdir /project
          --volume "$RUNNER_TEMP/bin/micromamba:/usr/local/bin/micromamba:ro"
          node:22-bookworm
          bash -c 'git config --system safe.directory "*" && .ci/run'
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots-linux
          path: test-results

  # The gate's suites, and the others that need only an editor. The rest need bubblewrap, code-server or Linux clients.
  desktop:
    name: VS Code ${{ matrix.editor }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        editor: [stable, insiders]
    env:
      MCP_LATCH_EDITOR: desktop@${{ matrix.editor }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Give the editor a display, and the user namespaces that its own sandbox needs
        if: runner.os == 'Linux'
        run: |
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          Xvfb :99 -screen 0 1440x900x24 >/dev/null 2>&1 &
          echo DISPLAY=:99 >> "$GITHUB_ENV"
      - run: npm ci --include=dev
      - run: npm run package
      - run: >-
          npx mocha --timeout 180000
          test/real/editor/gate-approval.test.ts
          test/real/editor/gate-early-start.test.ts
          test/real/findings/editor.test.ts
          test/real/panel/deciding.test.ts
          test/real/panel/first-review.test.ts
          test/real/approvers/editor.test.ts
      - name: The suites that need links and Unix sockets
        if: ${{ !cancelled() && runner.os != 'Windows' }}
        run: >-
          npx mocha --timeout 180000
          test/real/editor/gate-changes.test.ts
          test/real/editor/gate-compatibility.test.ts
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots-${{ matrix.os }}-${{ matrix.editor }}
          path: test-results
