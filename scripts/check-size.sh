#!/bin/sh
# Fails if the two programs in a release build's folder come to 20 MB or more.
set -eu
cd "${1:?usage: scripts/check-size.sh FOLDER}"
suffix=''
[ ! -f cursor-usage.exe ] || suffix=.exe
bytes=$(($(wc -c <"cursor-usage$suffix") + $(wc -c <"cursor-usage-hook$suffix")))
echo "Both programs: $bytes bytes, of 20000000 allowed."
[ "$bytes" -lt 20000000 ]
