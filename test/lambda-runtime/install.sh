#!/usr/bin/env bash
# Builds AWS's Lambda runtime client, which the emulator tests run the deployed code under. It needs Linux, cmake and g++.
set -euo pipefail
cd "$(dirname "$0")"

if [ ! -f node_modules/aws-lambda-ric/rapid-client.node ]; then
  # It builds curl from source, and unoptimised that is much quicker.
  CFLAGS=-O0 CXXFLAGS=-O0 npm ci --no-audit --no-fund
fi
