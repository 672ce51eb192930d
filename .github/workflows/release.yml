# A tag such as v0.2.0 builds a wheel and a bare command for each platform, tries the wheel there,
# and attaches all of them to a draft release. Publishing that release sends its wheels to PyPI.
name: release
on:
  push:
    tags: ["v*"]
  release:
    types: [published]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    if: github.event_name != 'release'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      # Windows would otherwise rewrite the line endings of the corpus.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Collect the licences of what the command holds
        run: |
          cargo vendor --locked "$RUNNER_TEMP/vendor" >/dev/null
          cargo tree --locked --edges normal,no-proc-macro --prefix none --format '{p}' |
            cut -d' ' -f1 | sort -u | grep -vx refrast >"$RUNNER_TEMP/crates"
          (cd "$RUNNER_TEMP/vendor" && xargs -I% find % -type f -iname 'licen[cs]e*' \
            -print -exec cat {} ';' <../crates) >LICENSE-THIRD-PARTY
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --release --out dist
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl numpy pytest
          python -m pytest python/tests examples/pytest
          refrast test
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(refrast --version)" = "refrast ${GITHUB_REF_NAME#v}"
      - name: Pack the command that was tried
        run: |
          mkdir "refrast-$TARGET" packed
          cp "$(python -c 'import refrast; print(refrast.command().as_posix(), end="")')" \
            README.md LICENSE-* "refrast-$TARGET"
          tar -czf "packed/refrast-$TARGET.tar.gz" "refrast-$TARGET"
          cp dist/*.whl packed
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: packed
          if-no-files-found: error

  audit:
    if: github.event_name != 'release'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: EmbarkStudios/cargo-deny-action@v2

  draft:
    if: github.event_name == 'push'
    needs: [audit, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.whl *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag \
            --notes "See CHANGELOG.md." -- *
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    if: github.event_name == 'release'
    runs-on: ubuntu-24.04
    # PyPI must list this workflow and environment as the project's trusted publisher.
    environment: pypi
    permissions:
      contents: read
      id-token: write
    steps:
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.whl' --dir dist
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1
