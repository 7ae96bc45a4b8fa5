name: APK

on:
  push:
    branches: [main]
    tags: ["v*"]
    paths: [main.py, buildozer.spec, "shared/**", "mobile_client/**", .github/workflows/apk.yml]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: apk-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 180 # Without the cache, Python, numpy and OpenCV are compiled.
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"

      # The runner's own SDK and NDKs take the room that the build needs, and Buildozer fetches the pinned ones.
      - name: Make room
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Install Buildozer
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq autoconf automake autopoint ccache cmake gettext libffi-dev libltdl-dev \
            libssl-dev libtool pkg-config unzip zip zlib1g-dev
          python -m venv "$RUNNER_TEMP/buildozer"
          "$RUNNER_TEMP/buildozer/bin/pip" install buildozer==1.6.0 'cython<3.1' setuptools

      - uses: actions/cache@v4
        with:
          path: |
            ~/.buildozer
            .buildozer
          key: buildozer-${{ hashFiles('buildozer.spec') }}
      - name: Build
        env:
          APP_ANDROID_ACCEPT_SDK_LICENSE: "true"
        run: |
          # shellcheck source=/dev/null
          source "$RUNNER_TEMP/buildozer/bin/activate"
          unset "${!ANDROID_@}"
          mobile_client/apk/build.sh

      - uses: actions/upload-artifact@v4
        with:
          name: sightmark-apk
          path: bin/*.apk
          if-no-files-found: error
