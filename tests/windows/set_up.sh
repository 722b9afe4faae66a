#!/bin/sh
# set_up.sh FOLDER PYTHON: put Windows Python with lore's libraries, and PowerShell, in FOLDER.
set -eu
folder=$1
python=$2

for program in wine micromamba; do
  if ! command -v $program >/dev/null; then
    echo "The Windows tests need $program, which is not on PATH. See CONTRIBUTING.md." >&2
    exit 1
  fi
done

rm -rf "$folder/python" "$folder/powershell"
CONDA_OVERRIDE_WIN=10 micromamba create -q -y -p "$folder/python" --platform win-64 \
  -c conda-forge python=3.12
# micromamba puts pip where Linux would have it, and Windows cannot tell `lib` from `Lib`.
rm -rf "$folder/python/lib"
# Without the MCP SDK, which Wine 8 cannot load, and pre-commit, which needs git for Windows.
"$python" -m pip install --quiet --no-compile --target "$folder/python/Lib/site-packages" \
  --platform win_amd64 --python-version 3.12 --only-binary :all: \
  pip beautifulsoup4 click colorama dulwich markdown-it-py PyYAML rich tomli tomli-w tomlkit unidiff \
  tree-sitter tree-sitter-bash
micromamba create -q -y -p "$folder/powershell" -c conda-forge powershell
