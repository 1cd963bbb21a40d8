# scripts/release.sh pushes the tag, and knows this workflow by its file name.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions:
  contents: write
concurrency: release-${{ github.ref_name }}
jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.sha }}
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - run: make dist
      - name: Check that an unpacked archive runs, and is this version
        run: |
          tar -xzf dist/nightshift-*-linux-amd64.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          test "$("$RUNNER_TEMP/bin/nightshift" --version)" = "nightshift ${GITHUB_REF_NAME#v}"
          "$RUNNER_TEMP/bin/nightshift" forge --help
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=$GITHUB_REF_NAME
          # An attempt that was cut off may have left a draft. A published release is never touched.
          if test "$(gh release view "$tag" --json isDraft --jq .isDraft)" = true; then
            gh release delete "$tag" --yes
          fi
          git log -1 --format=%b >"$RUNNER_TEMP/notes.md"
          gh release create "$tag" dist/* --draft --verify-tag --title "$tag" --notes-file "$RUNNER_TEMP/notes.md"
          # This may be an old run, started again after the release was cut anew.
          test "$(gh api "repos/$GITHUB_REPOSITORY/commits/tags/$tag" --jq .sha)" = "$GITHUB_SHA"
          gh release edit "$tag" --draft=false
