# On a tag such as v0.2.0, builds the wheels, the npm package and the binaries, and attaches them to a draft release.
# It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run: { shell: bash }

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version of every package
        run: |
          version=${GITHUB_REF_NAME#v}
          for manifest in Cargo.toml node/Cargo.toml python/Cargo.toml; do
            grep --fixed-strings --line-regexp "version = \"$version\"" "$manifest"
          done
          test "$(jq --raw-output .version package.json)" = "$version"

  checks:
    uses: ./.github/workflows/ci.yml

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: The npm binary
        if: runner.os != 'Linux'
        env:
          # Without it, the binary needs a runtime that a fresh Windows lacks.
          RUSTFLAGS: ${{ runner.os == 'Windows' && '-C target-feature=+crt-static' || '' }}
        run: node node/build.mjs
      # Zig links for the oldest glibc that Node.js 20 runs on, and not for the runner's own.
      - name: The npm binary, on Linux
        if: runner.os == 'Linux'
        run: |
          pip install cargo-zigbuild ziglang
          target=$(rustc --print host-tuple)
          cargo-zigbuild zigbuild --release --locked --package fillplan-node --target "$target.2.28"
          install -D "target/$target/release/libfillplan_node.so" "node/native/linux-$(node --print process.arch).node"
      - run: |
          npm ci --ignore-scripts
          npm run compile
          node --eval 'assert.deepEqual(require("./").loads("[1,]"), [1])'

      # On Windows the command comes with the wheel. Only Linux links statically.
      - name: The binary
        if: runner.os != 'Windows'
        env:
          RUSTFLAGS: ${{ runner.os == 'Linux' && '-C target-feature=+crt-static' || '' }}
        run: |
          target=$(rustc --print host-tuple)
          cargo build --release --locked --target "$target"
          "target/$target/release/fillplan" --version
          mkdir -p dist
          tar --create --gzip --file "dist/fillplan-$target.tar.gz" LICENSE-* -C "target/$target/release" fillplan

      # Last, since on Linux it builds in a container, whose files belong to root.
      - name: The wheel
        uses: PyO3/maturin-action@v1
        with: { args: --release --locked --out dist --target-dir target/wheel, manylinux: auto, rust-toolchain: "1.95" }
      - run: |
          pip install --no-index --find-links dist fillplan
          python -c 'import fillplan; assert fillplan.loads("[1,]") == [1]'

      - uses: actions/upload-artifact@v6
        with: { name: "dist-${{ matrix.os }}", path: dist, if-no-files-found: error }
      - uses: actions/upload-artifact@v6
        with: { name: "native-${{ matrix.os }}", path: node/native, if-no-files-found: error }

  draft:
    needs: [build, checks]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/download-artifact@v7
        with: { pattern: dist-*, path: dist, merge-multiple: true }
      - uses: actions/download-artifact@v7
        with: { pattern: native-*, path: node/native, merge-multiple: true }
      - name: One npm package with every platform's binary
        run: |
          # Without it, packing would build the binary again.
          npm pkg delete scripts.prepare
          npm ci
          npm run compile
          npm pack --pack-destination dist
      - name: It installs and runs outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          npm install "$GITHUB_WORKSPACE"/dist/fillplan-*.tgz
          node --eval 'assert.deepEqual(require("fillplan").loads("[1,]"), [1])'
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
