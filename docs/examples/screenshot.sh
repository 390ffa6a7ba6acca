#!/bin/sh
# Walks into E1M1 for a second and saves what the player sees.
#
#     edgedoom serve
#     docs/examples/screenshot.sh URL frame.png
set -eu

[ $# -eq 2 ] || { echo "usage: $0 URL FILE.png" >&2; exit 2; }

reply=$(curl --silent --show-error --fail-with-body "${1%/}/v1/step" \
    --header 'Content-Type: application/json' \
    --data '{
        "new": {"map": "E1M1"},
        "tics": [{"events": [{"down": "forward"}], "repeat": 35}],
        "frame": "png"
    }') || { echo "$reply" >&2; exit 1; }

printf %s "$reply" | jq --raw-output .frame.png | base64 --decode > "$2"
