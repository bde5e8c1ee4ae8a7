# Source this file to use Harkje. On first use it installs Harkje into .venv, beside this file.
# PYTHON names the interpreter; HARKJE_EXTRAS names optional parts, as in HARKJE_EXTRAS=graph,onnx.
_harkje_root=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd)
"$_harkje_root/tools/setup" "${HARKJE_EXTRAS:-}" || return
source "$_harkje_root/.venv/bin/activate"
unset _harkje_root
