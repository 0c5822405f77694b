#!/bin/bash
# Usage: check-json.sh SERVER [COMMAND…], as the first process of new network and pid namespaces, where port 8080
# is free and no worker can be left behind. Passes if the server gives the real /json, and COMMAND then succeeds.
set -euo pipefail
expected='{"message":"Hello, World!"}'

ip link set lo up
"$1" &
until body=$(curl --silent --noproxy '*' --max-time 5 http://127.0.0.1:8080/json); do
  if ((SECONDS > 30)) || ! kill -0 $! 2>/dev/null; then
    echo "$1 was built, but does not answer on port 8080." >&2
    exit 1
  fi
  sleep 0.1
done
# The status says nothing: libreactor answers 200 to every path.
if [[ $body != "$expected" ]]; then
  echo "$1 was built, but answers /json with '${body:0:200}' in place of '$expected'." >&2
  exit 1
fi
"${@:2}"
