#!/usr/bin/env bash
# Usage: .github/package.sh TARGET
# Builds the release archive for a Rust target in target/dist/, and prints its path.
# The binary writes its own manual page and completions, so this machine must be able to run it.
set -euo pipefail

target=${1:?usage: .github/package.sh TARGET}
cd "$(dirname "$0")/.."
build=${CARGO_TARGET_DIR:-target}
binary=$build/$target/release/agent-receipt

# With the C runtime linked in, nothing else need be installed. macOS does not allow that.
[[ $target == *-apple-* ]] || export RUSTFLAGS="-C target-feature=+crt-static"
[[ $target != *-windows-* ]] || binary+=.exe
cargo build --release --locked --target "$target"

version=$("$binary" --version)
name=agent-receipt-v${version##* }-$target
folder=$build/dist/$name
rm -rf "$folder" "$folder.zip"
mkdir -p "$folder/completions"
cp "$binary" "$folder"
# With the pages goes all that they link to.
cp -R CHANGELOG.md LICENSE README.md SPEC.md docs examples integrations test-vectors "$folder"
"$binary" generate man > "$folder/agent-receipt.1"
"$binary" generate completions bash > "$folder/completions/agent-receipt.bash"
"$binary" generate completions zsh > "$folder/completions/_agent-receipt"
"$binary" generate completions fish > "$folder/completions/agent-receipt.fish"
"$binary" generate completions elvish > "$folder/completions/agent-receipt.elv"
"$binary" generate completions powershell > "$folder/completions/agent-receipt.ps1"

cd "$build/dist"
if [[ $target == *-windows-* ]]; then
  archive=$name.zip
  7z a "$archive" "$name" >&2
else
  archive=$name.tar.gz
  tar -czf "$archive" "$name"
fi
rm -r "$name"
echo "$PWD/$archive"
