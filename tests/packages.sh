# Sourced by scripts that need Debian packages. They add to `missing`, and then call install_missing.
missing=()

install_missing() {
  if [ ${#missing[@]} -gt 0 ]; then
    as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo -n)
    echo "Installing ${missing[*]}" >&2
    if ! { "${as_root[@]}" apt-get update -qq &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"; } >/dev/null; then
      echo "These Debian packages are needed: sudo apt-get install ${missing[*]}" >&2
      exit 1
    fi
  fi
}

# Has the browser tests run in Firefox too. Debian 12 has no geckodriver, so that is put into the target folder.
use_firefox() {
  command -v cc >/dev/null || missing+=(build-essential)
  command -v firefox-esr >/dev/null || command -v firefox >/dev/null || missing+=(firefox-esr)
  install_missing
  PATH=$PATH:$PWD/target/tools/bin
  command -v geckodriver >/dev/null || cargo install --locked --debug --root target/tools geckodriver@0.36.0
  export TEST_FIREFOX=1
}
