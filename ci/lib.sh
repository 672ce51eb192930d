# What the checks share. Each function installs what is missing and skips what is there. Source it
# from bash, in the project's root:
#
#   quietly COMMAND...      shows a command's output only if it fails
#   need_packages NAME...   installs Debian packages, such as qemu-system-arm
#   use_cross_toolchain     puts Rust 1.94 on PATH, with rust-src and the aarch64 and wasm32 libraries
#   use_python              puts a Python on PATH, with the adapter's packages, Playwright and linters
#   use_debug_build         sets REFRAST to the binary that `cargo test` builds, unless it is set
#   use_release             sets release to the last release's commit, or exits with 77 if it is not here
#
# shellcheck shell=bash

refrast_cache=${XDG_CACHE_HOME:-$HOME/.cache}/refrast

quietly() {
    local output
    output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2; return 1; }
}

use_cross_toolchain() {
    # The crate's oldest supported Rust, so these checks test that too.
    local version=1.94.0
    local prefix=$refrast_cache/rust-$version
    mkdir -p "$refrast_cache"
    (
        flock 9
        [ -e "$prefix/.complete" ] && exit
        command -v micromamba >/dev/null || {
            echo "micromamba is needed to install Rust $version from conda-forge" >&2
            exit 1
        }
        rm -rf "$prefix"
        quietly micromamba create -y -p "$prefix" -c conda-forge --override-channels \
            "rust=$version" "rust-src=$version" \
            "rust-std-aarch64-unknown-linux-gnu=$version" \
            "rust-std-wasm32-unknown-unknown=$version" && touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
    export PATH=$prefix/bin:$PATH
}

need_packages() {
    local name missing=() as_root=()
    for name; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] ||
            missing+=("$name")
    done
    [ ${#missing[@]} -eq 0 ] && return
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    mkdir -p "$refrast_cache"
    (
        # Checks run side by side, and apt does not wait for the lock on its lists.
        flock 9
        quietly "${as_root[@]}" apt-get update &&
            quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y \
                --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
    ) 9>"$refrast_cache/apt.lock"
}

use_python() {
    local wanted=(-r examples/opengl/requirements.txt mypy ruff 'playwright>=1.48,<2')
    local home
    home=$refrast_cache/python-$(cat examples/opengl/requirements.txt <(echo "${wanted[*]}") | cksum | cut -d' ' -f1)
    mkdir -p "$refrast_cache"
    (
        flock 9
        [ -e "$home/.complete" ] && exit
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
        quietly python3 -m venv --clear "$home" &&
            quietly "$home/bin/pip" install "${wanted[@]}" &&
            touch "$home/.complete"
    ) 9>"$home.lock" || return
    export PATH=$home/bin:$PATH
}

use_debug_build() {
    [ -z "${REFRAST-}" ] || return 0
    # `cargo build` would compile everything again, without the tests' dependencies' features.
    quietly cargo test --locked --no-run --test corpus || return
    REFRAST=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/refrast
}

use_release() {
    release=8e6540a
    git cat-file -e $release 2>/dev/null || git fetch --quiet --unshallow 2>/dev/null || true
    git cat-file -e $release 2>/dev/null && return
    echo "this copy has no Git history, so the release $release cannot be compared" >&2
    exit 77
}
