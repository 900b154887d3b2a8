#!/bin/sh
# Installs the agent clients that `npm run test:clients` drives, at the versions in docs/agents.md (about 1.8 GB).
# Install scripts are skipped: the tests start the binaries inside the platform packages.
set -eu
root=${WAYMARK_TEST_CLIENTS:-$(dirname "$0")/../node_modules/.cache/waymark-clients}

get() {
  folder=$root/$1
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$2" ] && return
  mkdir -p "$folder"
  npm install --prefix "$folder" --ignore-scripts --include=optional --no-audit --no-fund "$2"
  echo "$2" >"$folder/installed"
}

get claude @anthropic-ai/claude-code@2.1.358
get copilot @github/copilot@1.0.102
get opencode opencode-ai@1.19.5
get opencode2 @opencode/cli@2.2.5
get codex @openai/codex@0.177.3
get gemini @google/gemini-cli@0.72.0
