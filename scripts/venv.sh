# Sourced by the other scripts: goes to the checkout, and installs the project with the given extras into .venv.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

use_venv() {
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    local stamp=".venv/installed$1"
    if [ ! "$stamp" -nt pyproject.toml ]; then
        echo "Installing teckel-graph$1 into .venv" >&2
        .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable ".$1"
        touch "$stamp"
    fi
    export PATH="$PWD/.venv/bin:$PATH"
}
