#!/usr/bin/env bash
# Builds the debug APK into bin/. Further words go to Buildozer, as in: build.sh deploy run logcat
set -euo pipefail
cd "$(dirname "$0")/../.."

# python-for-android installs its own pip over the one that it upgraded in the last build, which can leave a mixture of
# both (kivy/python-for-android#3364). It makes this environment again.
rm -rf .buildozer/android/platform/build-*/build/venv

exec buildozer android debug "$@"
