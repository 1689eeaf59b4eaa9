# shellcheck shell=bash
# Sourced by ./run, which sets $root: puts the toolchain on PATH.

# Prints the package manager to use, if there is one.
package_manager() {
    local manager
    for manager in ${QUALITY_TOOLCHAIN:-micromamba mamba conda}; do
        [[ $manager != system ]] && command -v "$manager" && return
    done
}

# Makes the environment of the file $3 in .cache/$2 with the package manager $1, and prints its path.
conda_environment() {
    local env=${root:?}/.cache/$2
    # FFmpeg's configure cannot run tools whose path has a space.
    [[ $env == *[[:space:]]* ]] && env=${XDG_CACHE_HOME:-$HOME/.cache}/ffmpeg-quality/$2
    if ! cmp -s "$3" "$env/environment.yml"; then
        echo "Installing the toolchain into $env with ${1##*/}" >&2
        rm -rf "$env"
        "$1" env create --yes --quiet --prefix "$env" --file "$3" >&2 || return
        cp "$3" "$env/environment.yml"
    fi
    echo "$env"
}

# Checks for what every build needs and for the Python modules given. Meson reports on the GPU back ends.
use_system_toolchain() {
    local name missing=() programs=(meson ninja make patch pkg-config python3 xz "${CC:-cc}")
    [[ $(uname -m) == x86_64 ]] && programs+=(nasm)
    for name in "${programs[@]}"; do
        command -v "${name%% *}" >/dev/null || missing+=("$name")
    done
    if command -v meson >/dev/null && ! printf '1.3\n%s\n' "$(meson --version)" | sort -CV; then
        missing+=("meson 1.3 or later")
    fi
    for name in zlib dav1d libxml-2.0; do
        pkg-config --exists "$name" 2>/dev/null || missing+=("$name (development files)")
    done
    for name; do
        python3 -c "import importlib.util as u; exit(not u.find_spec('$name'))" 2>/dev/null ||
            missing+=("$name (Python module)")
    done
    if ((${#missing[@]})); then
        echo "Install micromamba, mamba or conda, and ./run sets up the rest. Or install these yourself:"
        printf '  %s\n' "${missing[@]}"
        exit 1
    fi >&2
}

# The arguments are the Python modules that the command needs.
use_toolchain() {
    local manager env
    if manager=$(package_manager); then
        env=$(conda_environment "$manager" env "${root:?}/environment.yml")
        export PATH=$env/bin:$PATH CC=${CC:-ccache clang} PYTHONNOUSERSITE=1
    else
        use_system_toolchain "$@"
    fi
}

# Installs tests/clients.txt from PyPI into a folder of its own. Without it, their tests are skipped.
install_clients() {
    local list=${root:?}/tests/clients.txt folder=$root/.cache/clients
    cmp -s "$list" "$folder/clients.txt" && return
    rm -rf "$folder"
    if python3 -m pip install --quiet --retries 1 --only-binary :all: --no-deps --no-compile --target "$folder" -r "$list"; then
        cp "$list" "$folder"
    else
        echo "Cannot install $list, so the tests that run those programs will be skipped."
    fi >&2
}
