#!/usr/bin/env bash
# Writes the GPU bundle; `make gpu-bundle` calls this. docs/gpu-bundle.md says what is in it.
#
# usage: pack.sh BUILD_FOLDER BUNDLE_FOLDER
set -euo pipefail
build=$1
bundle=$2
here=$(dirname "$0")
root=$here/../..
most_mib=50
# What every Ubuntu 24.04 has, and the newest symbol versions of those libraries.
system_libraries='^(libc|libm|libdl|librt|libpthread|libstdc\+\+|libgcc_s)\.so'
newest_symbols=(GLIBC_2.39 GLIBCXX_3.4.33 CXXABI_1.3.15)

fail() {
  echo "gpu-bundle: $*" >&2
  exit 1
}

# One epoch earns warnings that mean nothing here.
for_one_epoch() { "$build/limbic" "$@" --epochs 1 --device cpu --quiet >"$work/log" 2>&1 || fail "$(<"$work/log")"; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
files=$work/files
mkdir -p "$files"/{bin,lib,peers} "$work/bundle"

cp "$build/tools/gpu_bundle/limbic_bundled" "$files/bin/limbic"
ldd "$files/bin/limbic" >"$work/libraries"
while read -r name arrow path _; do
  [[ $name != libav* && $name != libsndfile* ]] || fail "the program needs $name: complete $here/without_decoders.cc"
  if [[ $arrow == '=>' && ! $name =~ $system_libraries ]]; then cp "$path" "$files/lib/$name"; fi
done <"$work/libraries"
for newest in "${newest_symbols[@]}"; do
  needed=$({ objdump -p "$files"/{bin,lib}/* | grep -oE "${newest%_*}_[0-9.]+" && echo "$newest"; } | sort -V | tail -1)
  [[ $needed == "$newest" ]] || fail "the program needs $needed, but Ubuntu 24.04 has $newest: build on an older system"
done

# The demo generates the corpus. decision-fusion reads both sound and faces, so training it fills the cache.
for_one_epoch demo --out "$work/demo"
mv "$work/demo/corpus" "$files"
for_one_epoch train "$files/corpus/manifest.csv" --model decision-fusion --out "$work/model.safetensors" \
  --config "$here/settings.toml" --cache "$files/cache"

cp "$here/settings.toml" "$files"
cp "$root"/bench/peers/{compare_steps,step_worker,torch_networks,torch_step}.py "$files/peers"
git -C "$root" describe --always --dirty >"$files/commit" 2>/dev/null || echo unknown >"$files/commit"

tar -czf "$work/bundle/files.tar.gz" -C "$files" .
cp "$here/run.sh" "$work/bundle"
cp "$root/docs/gpu-bundle.md" "$work/bundle/README.md"
mib=$(du --apparent-size -sm "$work/bundle" | cut -f1)
((mib <= most_mib)) || fail "the bundle has $mib MiB, over the limit of $most_mib"
mkdir -p "$bundle"
mv "$work/bundle"/* "$bundle"
echo "Wrote $bundle ($mib MiB). Copy it to a GPU machine, and there run: bash run.sh"
