#!/usr/bin/env bash
# Installs the real parts that the tests run against: Chromium and Firefox from Debian; from conda-forge (into .tools/)
# MinIO, the Lambda emulator, cfn-lint and the official ONNX checker; and AWS's Lambda runtime client.
# What is there already stays.
set -euo pipefail
cd "$(dirname "$0")/.."

install_browsers() {
  missing=()
  [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || missing+=(chromium)
  [ -n "${FIREFOX:-}" ] || command -v firefox-esr firefox >/dev/null || missing+=(firefox-esr)
  if [ ${#missing[@]} = 0 ]; then return; fi
  if ! command -v apt-get >/dev/null; then
    echo "The tests need Chromium and Firefox: put chromium and firefox on PATH, or set CHROMIUM and FIREFOX to their paths." >&2
    exit 1
  fi
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root apt-get install -y -qq "${missing[@]}" >/dev/null
}

install_conda_tools() {
  if [ -f .tools/installed ]; then return; fi
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "The tests install their servers from conda-forge: install micromamba, mamba or conda first." >&2
    exit 1
  }
  # An install that was interrupted starts again.
  rm -rf .tools
  "$conda" create -y -q -p "$PWD/.tools" --override-channels -c conda-forge \
    python=3.12 onnx cfn-lint minio-server aws-lambda-runtime-interface-emulator
  touch .tools/installed
}

# Two of these mostly download and one compiles, so they overlap well.
installs=()
for install in install_browsers install_conda_tools test/lambda-runtime/install.sh; do
  "$install" &
  installs+=($!)
done
status=0
for pid in "${installs[@]}"; do wait "$pid" || status=1; done
exit "$status"
