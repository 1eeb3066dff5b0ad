name: Toolchain
description: Installs micromamba and the Rust of Cargo.toml's rust-version, so that a new Clippy fails no old commit.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
        rustup override set "$version"
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
