#!/bin/sh
# Redraws the pictures of the manual. Run it with `andrey` on the PATH.
set -eu
cd "$(dirname "$0")"
andrey fit --dataset sachs --format json |
    andrey draw /dev/stdin --truth sachs --title "Sachs: the default against the consensus network" --out sachs.svg
