#!/bin/sh
# Installs SeaweedFS, the S3 server that `npm run test:s3` starts on loopback, from conda-forge.
set -eu
prefix=$(cd "$(dirname "$0")/.." && pwd)/node_modules/.cache/seaweedfs

[ -x "$prefix/bin/weed" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "This needs micromamba. Install it, or put SeaweedFS's weed on PATH, where the tests also look." >&2
  exit 1
fi
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge seaweedfs=4.18
