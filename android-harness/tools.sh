#!/bin/sh
# The programs that the Android build needs: an Android SDK's if there is one, or Debian's.
#   tools.sh install     installs what is missing, where there is apt-get
#   tools.sh missing     names what is missing
#   tools.sh folder      of the SDK's build tools, with its slash; empty for those on PATH
#   tools.sh framework   the platform's resources, for aapt2
set -eu

PACKAGES="default-jdk-headless maven aapt android-framework-res zipalign apksigner dexdump"

folder=
framework=/usr/share/android-framework-res/framework-res.apk
if [ ! -f "$framework" ]; then
    for sdk in "$HOME/Android/Sdk" "$HOME/Library/Android/sdk" "${ANDROID_HOME:-$HOME/Android/Sdk}"; do
        for found in "$sdk"/build-tools/*/; do [ ! -d "$found" ] || folder=$found; done
        for found in "$sdk"/platforms/*/android.jar; do [ ! -f "$found" ] || framework=$found; done
    done
fi

missing() {
    javac --release 17 -version > /dev/null 2>&1 || printf 'JDK-17 '
    for tool in mvn "${folder}aapt2" "${folder}zipalign" "${folder}apksigner" "${folder}dexdump"; do
        command -v "$tool" > /dev/null || printf '%s ' "${tool##*/}"
    done
    [ -f "$framework" ] || printf 'android-framework-res '
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; elif [ -t 0 ]; then sudo "$@"; else sudo -n "$@"; fi
}

case $1 in
folder) echo "$folder" ;;
framework) echo "$framework" ;;
missing) missing ;;
install)
    if [ -n "$(missing)" ] && command -v apt-get > /dev/null; then
        echo "Installing $PACKAGES"
        as_root apt-get update -qq || true
        # shellcheck disable=SC2086
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends $PACKAGES > /dev/null || true
    fi
    lacking=$("$0" missing)
    if [ -n "$lacking" ]; then
        echo "The Android build lacks: $lacking" >&2
        echo "Install a JDK (17 or later), Maven, and an Android SDK that ANDROID_HOME names." >&2
        exit 2
    fi
    ;;
esac
