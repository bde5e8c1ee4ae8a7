#!/usr/bin/env bash
set -euo pipefail
recipe=$(cd "$(dirname "$0")" && pwd)
source "$recipe/../../path.sh"
exec harkje run "$recipe" "$@"
