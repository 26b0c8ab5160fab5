#!/usr/bin/env bash
# Installs the real parts that the tests run against: Chromium from Debian, and from conda-forge (into .tools/)
# MinIO, the Lambda emulator, cfn-lint and the official ONNX checker.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null; then
  if ! command -v apt-get >/dev/null; then
    echo "The tests need Chromium: put it on PATH as chromium, or set CHROMIUM to its path." >&2
    exit 1
  fi
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root apt-get install -y -qq chromium >/dev/null
fi

if [ ! -x .tools/bin/minio ]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "The tests install their servers from conda-forge: install micromamba, mamba or conda first." >&2
    exit 1
  }
  "$conda" create -y -q -p "$PWD/.tools" --override-channels -c conda-forge \
    python=3.12 onnx cfn-lint minio-server aws-lambda-runtime-interface-emulator
fi

test/lambda-runtime/install.sh
