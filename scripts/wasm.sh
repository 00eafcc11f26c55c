# Sourced by the other scripts, from the project's root: makes cargo able to build for the browser.
source scripts/packages.sh

want gcc gcc gcc has_program cc
# meshoptimizer is C++, and only LLVM compiles that to WebAssembly.
want clang clang clang has_program clang
want llvm llvm llvm has_program llvm-ar
install_missing
if [[ $(uname) == Darwin ]] && ! has_program llvm-ar; then
    # Apple's own clang will not do.
    brew list llvm >/dev/null || brew install llvm >&2
    PATH=$(brew --prefix llvm)/bin:$PATH
fi

wasm=wasm32-unknown-unknown
target_folder=${CARGO_TARGET_DIR:-$PWD/target}

# Where rustup cannot add the target, conda-forge has a compiler with it.
conda_rust=$target_folder/wasm-rust
has_target() { [[ -d $(rustc --print target-libdir --target $wasm) ]]; }
has_conda_target() { [[ -d $conda_rust/lib/rustlib/$wasm ]]; }
if ! has_target && ! has_conda_target && ! rustup target add $wasm; then
    if ! has_program micromamba; then
        echo "Rust's target $wasm is missing; install rustup or micromamba, and run this again" >&2
        exit 1
    fi
    micromamba create -y -q -p "$conda_rust" -c conda-forge rust=1.96.0 rust-std-$wasm=1.96.0 >&2
fi
has_target || PATH=$conda_rust/bin:$PATH

# A folder of its own, since two compilers would each build the other's macros again.
export CARGO_TARGET_DIR=$target_folder/wasm
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=-Ctarget-feature=+simd128
export CC_wasm32_unknown_unknown=${CC_wasm32_unknown_unknown:-clang}
export AR_wasm32_unknown_unknown=${AR_wasm32_unknown_unknown:-llvm-ar}
# The target has no C library, and the headers that meshopt brings in its place lack these.
CFLAGS_wasm32_unknown_unknown=$(for name in floorf log2f ceilf frexpf ldexpf cosf; do printf -- "-D$name=__builtin_$name "; done)
export CFLAGS_wasm32_unknown_unknown
