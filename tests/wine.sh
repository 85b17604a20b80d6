#!/usr/bin/env bash
# Runs signalkit's Windows build under Wine. Needs Wine (64-bit), micromamba and git. `make wine` calls this.
#   wine.sh FOLDER setup        install Windows Python and the libraries in FOLDER
#   wine.sh FOLDER copy         install a CRLF copy of this checkout, from a path with spaces and Chinese
#   wine.sh FOLDER ARGUMENT...  run Windows Python in that copy
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1") checkout=$(realpath "$(dirname "$0")/..")
shift
windows=$folder/python copy="$folder/我的 项目"

# A Chinese Windows: code page 936, and a user name that puts Chinese in the path of every temporary file.
as_windows() {
    local python_path="Z:${windows//\//\\}"
    env -u PYTHONPATH LOCPATH="$folder/locales" LC_ALL=zh_CN.UTF-8 USER="张 三" \
        WINEPREFIX="$folder/prefix" WINEDEBUG=-all WINEPATH="$python_path;$python_path\\Library\\bin" \
        WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b" KMP_AFFINITY=disabled "$@" # Wine 8 needs these for numpy and torch
}

# iconv would show nothing until the step ends, and so nothing of a step that hangs.
from_code_page() {
    "$folder/linux/bin/python" -I -u -X utf8 -c '
import sys
for line in sys.stdin.buffer:
    print(line.decode("gbk", "replace").rstrip())'
}

windows_python() {
    cd "$copy"
    as_windows wine "$windows/python.exe" "$@" </dev/null 2>&1 | from_code_page
}

install() {
    "$folder/linux/bin/python" -m pip install -q --upgrade --no-compile --target "$windows/Lib/site-packages" \
        --platform win_amd64 --python-version 3.11 --only-binary=:all: "$@"
}

case $1 in
setup)
    rm -rf "$windows" "$folder"/{linux,locales,prefix}
    mkdir "$folder/locales"
    cp -r /usr/lib/locale/C.utf8 "$folder/locales/zh_CN.UTF-8" # Wine takes its language from the locale's name
    micromamba create -qy -p "$folder/linux" -c conda-forge python=3.11 pip
    micromamba create -qy -p "$windows" -c conda-forge --platform win-64 python=3.11
    as_windows wineboot -i
    as_windows winecfg -v win10
    # pip reads markers as on Linux. So it would add CUDA to torch, and leave out colorama and tzdata.
    install --no-deps torch==2.13.0
    "$folder/linux/bin/python" - "$checkout/pyproject.toml" >"$folder/requirements.txt" <<'PYTHON'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)["project"]
needed = project["dependencies"] + project["optional-dependencies"]["tune"]
print(*(each for each in needed if not each.startswith("torch")), sep="\n")
PYTHON
    # Later versions of pydantic need a DLL that Wine 8 lacks.
    install -r "$folder/requirements.txt" pydantic==2.7.1 sympy networkx fsspec setuptools colorama tzdata \
        pip hatchling editables pytest psutil
    ;;
copy)
    rm -rf "$copy" && mkdir "$copy"
    git -C "$checkout" ls-files -z --cached --others --exclude-standard |
        tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -C "$copy" -x
    grep -rlIZ "" "$copy" | xargs -0 sed -i 's/\r\?$/\r/'
    windows_python -m pip install -q --no-index --no-deps --no-build-isolation -e .
    ;;
*)
    windows_python "$@"
    ;;
esac
