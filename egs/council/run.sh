#!/usr/bin/env bash
# Takes the options of `harkje run`, and --setup NAME, which stands for --config setups/NAME.yaml.
set -euo pipefail
recipe=$(cd "$(dirname "$0")" && pwd)
setup=() options=()
while (($#)); do
  case $1 in
    --setup) setup=(--config "$recipe/setups/${2:-}.yaml"); shift ;;
    --setup=*) setup=(--config "$recipe/setups/${1#*=}.yaml") ;;
    *) options+=("$1") ;;
  esac
  shift || true
done
if [[ ${setup[1]:-} && ! -f ${setup[1]} ]]; then
  echo "error: there is no such set-up; use one of:" $(cd "$recipe/setups" && basename -s .yaml -- *.yaml) >&2
  exit 2
fi
source "$recipe/../../path.sh"
exec harkje run "$recipe" ${setup[@]+"${setup[@]}"} ${options[@]+"${options[@]}"}
