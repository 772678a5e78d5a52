#!/usr/bin/env bash
# Creates the package classify with wsk: two ImageNet classifiers that can stand in for each other.
# Needs curl, zip, npm and the project's dependencies. The first run downloads 150 MB of weights.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/whiskrank/classify
runtime_version=1.17.0
jpeg_version=0.4.4
libraries=onnxruntime-$runtime_version-jpeg-$jpeg_version
download_timeout_s=900

mkdir -p "$cache"
cd "$cache"
# Everything is made here and moved out when whole, so an interrupted run leaves nothing to trust.
scratch=$(mktemp -d "$PWD/partial.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

install_libraries() {
  [[ -d $libraries ]] && return
  npm install --prefix "$scratch/libraries" --save-exact --ignore-scripts --no-audit --no-fund \
    --fetch-timeout "$((download_timeout_s * 1000))" \
    "onnxruntime-node@$runtime_version" "jpeg-js@$jpeg_version"
  # The other platforms' binaries would take the zips over OpenWhisk's 48 MB code limit.
  find "$scratch/libraries/node_modules/onnxruntime-node/bin" -type f \
    ! -path '*/linux/x64/*' -delete
  mv "$scratch/libraries" "$libraries"
}

download_weights() {
  local name=$1
  [[ -f $name.safetensors ]] && return
  curl --fail --location --progress-bar --connect-timeout 30 --max-time "$download_timeout_s" \
    --output "$scratch/$name.safetensors" \
    "https://huggingface.co/timm/$name.a1_in1k/resolve/main/model.safetensors"
  mv "$scratch/$name.safetensors" .
}

build_zip() {
  local name=$1 source is_current=true
  for source in classify.js export-resnet.mjs deploy.sh; do
    [[ $name.zip -nt $here/$source ]] || is_current=false
  done
  $is_current && return
  install_libraries
  download_weights "$name"
  mkdir "$scratch/$name"
  node "$here/export-resnet.mjs" "$name.safetensors" "$scratch/$name/model.onnx"
  cp "$here/classify.js" "$scratch/$name/index.js"
  cp -R "$libraries/node_modules" "$scratch/$name"
  (cd "$scratch/$name" && zip -q -r "../$name.zip" .)
  mv "$scratch/$name.zip" .
}

deploy() {
  local name=$1 memory_mb=$2 accuracy=$3
  build_zip "$name"
  wsk action update "classify/$name" "$name.zip" --kind nodejs:default \
    --memory "$memory_mb" --logsize 0 \
    -a whiskrank-task image-classification -a whiskrank-input jpeg \
    -a whiskrank-output imagenet-label -a whiskrank-accuracy "$accuracy"
}

wsk package update classify
# Top-1 accuracy at 224 px, before our rounding to int8, from timm's model cards (Apache-2.0):
# https://huggingface.co/timm/resnet18.a1_in1k and https://huggingface.co/timm/resnet50.a1_in1k
deploy resnet18 448 0.7149
deploy resnet50 512 0.8038
