# Sourced by the other scripts: installs what a bare Linux machine lacks, and says what.

has_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null; }
has_vulkan_driver() { compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null; }
has_program() { command -v "$1" >/dev/null; }

missing=()

# want APT DNF PACMAN TEST...: unless TEST passes, notes the package under this system's name for it.
want() {
    "${@:4}" && return
    if has_program apt-get; then missing+=("$1"); elif has_program dnf; then missing+=("$2"); else missing+=("$3"); fi
}

want_drawing() {
    want gcc gcc gcc has_program cc
    want g++ gcc-c++ gcc has_program c++
    want libvulkan1 vulkan-loader vulkan-icd-loader has_library libvulkan.so.1
    want mesa-vulkan-drivers mesa-vulkan-drivers vulkan-swrast has_vulkan_driver
}

want_window() {
    want libxkbcommon-x11-0 libxkbcommon-x11 libxkbcommon-x11 has_library libxkbcommon-x11.so.0
    want libx11-xcb1 libX11-xcb libx11 has_library libX11-xcb.so.1
    want libxcursor1 libXcursor libxcursor has_library libXcursor.so.1
    want libxi6 libXi libxi has_library libXi.so.6
}

want_opengl() {
    want libegl1 mesa-libEGL libglvnd has_library libEGL.so.1
    want libegl-mesa0 mesa-libEGL mesa has_library libEGL_mesa.so.0
    want libgl1-mesa-dri mesa-dri-drivers mesa compgen -G '/usr/lib*/**/dri/swrast_dri.so' >/dev/null
}

want_validation() {
    want vulkan-validationlayers vulkan-validation-layers vulkan-validation-layers test -e /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
}

want_virtual_desktop() {
    want xvfb xorg-x11-server-Xvfb xorg-server-xvfb has_program Xvfb
    want xdotool xdotool xdotool has_program xdotool
}

install_missing() {
    if ! has_program cargo; then
        echo "cargo was not found; install Rust 1.95 or later from https://rustup.rs" >&2
        exit 1
    fi
    [[ $(uname) == Linux && ${#missing[@]} -gt 0 ]] || return 0
    echo "Installing ${missing[*]}" >&2
    local as_root=()
    [[ $EUID == 0 ]] || as_root=(sudo)
    if has_program apt-get; then
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
    elif has_program dnf; then
        "${as_root[@]}" dnf install -y "${missing[@]}"
    elif has_program pacman; then
        "${as_root[@]}" pacman -S --needed --noconfirm "${missing[@]}"
    else
        echo "No known package manager was found, so install those yourself" >&2
    fi >&2
}
