# A tag such as v1.2.3 publishes the image, the chart and the binaries. docs/testing.md lists its settings.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  OCI_PREFIX: ${{ vars.OCI_PREFIX }}
  IMAGE: ${{ vars.OCI_PREFIX }}/fieldgate

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.check.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag, the crate and the chart agree
        id: check
        run: |
          : "${OCI_PREFIX:?set this repository variable, as in registry.example.com/team}"
          version=${GITHUB_REF_NAME#v}
          set -x
          test "$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')" = "$version"
          test "$(yq .version charts/fieldgate/Chart.yaml)" = "$version"
          test "$(yq .appVersion charts/fieldgate/Chart.yaml)" = "$version"
          echo "version=$version" >>"$GITHUB_OUTPUT"

  checks:
    needs: version
    uses: ./.github/workflows/ci.yaml

  kind:
    needs: version
    uses: ./.github/workflows/kind.yaml

  upgrade:
    needs: version
    uses: ./.github/workflows/upgrade.yaml

  linux:
    needs: version
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      ARCH: ${{ matrix.arch }}
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the image, and take the static binary out of it
        run: |
          tag=$IMAGE:$VERSION-$ARCH
          docker build --tag "$tag" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.version=$VERSION" .
          docker run --rm "$tag" --version
          docker save --output "image-$ARCH.tar" "$tag"
          docker cp "$(docker create "$tag"):/usr/local/bin/fieldgate" fieldgate
          tar -czf "fieldgate-$VERSION-linux-$ARCH.tar.gz" fieldgate LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: linux-${{ matrix.arch }}
          path: |
            image-*.tar
            fieldgate-*.tar.gz

  macos:
    needs: version
    runs-on: macos-15
    timeout-minutes: 45
    env:
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - run: |
          cargo build --release --locked
          target/release/fieldgate --version
          tar -czf "fieldgate-$VERSION-darwin-arm64.tar.gz" LICENSE -C target/release fieldgate
      - uses: actions/upload-artifact@v4
        with:
          name: darwin-arm64
          path: fieldgate-*.tar.gz

  # The only job that can write, and it runs no code of the crate or its dependencies.
  publish:
    needs: [version, checks, kind, upgrade, linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Log in to the registry
        env:
          OCI_USERNAME: ${{ secrets.OCI_USERNAME || github.actor }}
          OCI_PASSWORD: ${{ secrets.OCI_PASSWORD || github.token }}
        run: |
          docker login "${OCI_PREFIX%%/*}" --username "$OCI_USERNAME" --password-stdin <<<"$OCI_PASSWORD"
          helm registry login "${OCI_PREFIX%%/*}" --username "$OCI_USERNAME" --password-stdin <<<"$OCI_PASSWORD"
      - name: Push the image
        run: |
          for arch in amd64 arm64; do
            docker load --input "dist/image-$arch.tar"
            rm "dist/image-$arch.tar"
            docker push "$IMAGE:$VERSION-$arch"
          done
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "$IMAGE:$VERSION-amd64" "$IMAGE:$VERSION-arm64"
      - name: Push the chart, with that image as its default
        run: |
          yq --inplace '.image.repository = strenv(IMAGE)' charts/fieldgate/values.yaml
          helm package charts/fieldgate --destination dist
          helm push "dist/fieldgate-$VERSION.tgz" "oci://$OCI_PREFIX/charts"
      - name: Publish the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          sha256sum fieldgate-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" \
            fieldgate-* SHA256SUMS
