#!/usr/bin/env bash
# Runs commyard's GPU suite and benchmark from the archives beside this file, with no network.
#   run.sh               the doctor, the suite and the benchmark
#   run.sh COMMAND...    that command instead, with the bundle's node and UCX
set -euo pipefail

bundle=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xf "$bundle/runtime.tar.xz" -C "$work" --no-same-owner
tar -xf "$bundle/commyard.tar.xz" -C "$work" --no-same-owner
cd "$work"
ln -s ../node_modules/@commyard/cli/bin/commyard.js bin/commyard

export PATH="$work/bin:$PATH"
# The host may have a UCX of its own, so ours comes first. ucx_perftest needs the host's libcudart.
export LD_LIBRARY_PATH="$work/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:${CUDA_HOME:-/usr/local/cuda}/lib64"
export OTHER_CUDA_ADDON="$work/test/gpu/other.node"
python_tag=$("${COMMYARD_TEST_PYTHON:-python3}" -c 'import sys; print(sys.implementation.cache_tag)' || true)
export PYTHONPATH="$work/dask:$work/${python_tag:-none}${PYTHONPATH:+:$PYTHONPATH}"
export UCX_NET_DEVICES=lo

if [ $# -gt 0 ]; then
  "$@"
  exit
fi
status=0
commyard doctor ucx shm || status=1
node --test-reporter=spec test/gpu/real-gpu.mjs || status=1
commyard bench --memory cuda --protocol ucxx,ucx-old,shm --perftest ucx_perftest || status=1
exit $status
