name: Release

on:
  push:
    branches: [main]

permissions: {}

jobs:
  release-please:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
    outputs:
      released: ${{ steps.release.outputs.release_created }}
      tag: ${{ steps.release.outputs.tag_name }}
    steps:
      - id: release
        uses: googleapis/release-please-action@v4

  packages:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v5
      - id: list
        working-directory: packages
        run: echo "names=$(jq -cn '$ARGS.positional' --args builder-*)" >> "$GITHUB_OUTPUT"

  publish:
    needs: [release-please, packages]
    # Set this repository variable only when the project owns all of the package names.
    if: needs.release-please.outputs.released == 'true' && vars.PUBLISH_PACKAGES == 'true'
    strategy:
      fail-fast: false
      matrix:
        package: ${{ fromJSON(needs.packages.outputs.names) }}
    runs-on: ubuntu-latest
    environment: publish-${{ matrix.package }}
    permissions:
      contents: read
      id-token: write
    env:
      PACKAGE: ${{ matrix.package }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ needs.release-please.outputs.tag }}
      - uses: astral-sh/setup-uv@v7
      - run: uv build --package "$PACKAGE"
      - run: uv publish --trusted-publishing always
