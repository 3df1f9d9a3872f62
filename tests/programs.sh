# shellcheck shell=bash
# Sourced by tests/run and tests/bench/run: installs what the tests run.

export ARCHSEL_PROGRAMS=${ARCHSEL_PROGRAMS:-$HOME/.cache/cuda-archsel-tests}

# need_conda_program FOLDER PROGRAM PACKAGE...: for versions that Debian does not have.
need_conda_program() {
    local folder=$ARCHSEL_PROGRAMS/$1 program=$2 installer
    shift 2
    if [[ -x $folder/bin/$program ]]; then
        return
    fi
    if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "Skipping the tests that need $*: install micromamba to have them run"
        return
    fi
    echo "Installing from conda-forge into $folder: $*"
    rm -rf "$folder"
    "$installer" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >/dev/null
}

need_test_programs() {
    need_build_packages libcmocka-dev python3 git util-linux clang clang-tools lld llvm mold ccache meson clang-19 \
        binutils-aarch64-linux-gnu time zip \
        gcc-mingw-w64-x86-64-win32 wine wine64
    need_conda_program cmake-3.17.0 cmake cmake=3.17.0
    need_conda_program cmake-4 cmake 'cmake>=4,<5'
    need_conda_program nvcc-12.0 nvcc cuda-nvcc-impl=12.0
    need_conda_program nvcc-12.9 nvcc cuda-nvcc-impl=12.9 cuda-driver-dev_linux-64=12.9
    # Clang needs a toolkit that it knows, with cuRAND's headers.
    need_conda_program toolkit-for-clang nvcc cuda-nvcc-impl=12.4 libcurand-dev
    need_conda_program cuobjdump-13.2 cuobjdump cuda-cuobjdump=13.2
    need_conda_program cuobjdump-12.9 cuobjdump cuda-cuobjdump=12.9
    PATH=$PATH:/usr/local/cuda/bin
    if ! command -v nvcc >/dev/null; then
        need_conda_program nvcc-13.2 nvcc cuda-nvcc-impl=13.2
        PATH=$PATH:$ARCHSEL_PROGRAMS/nvcc-13.2/bin
    fi
}
