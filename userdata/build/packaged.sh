# PROGRAM: the host's own if it has one, and otherwise from PACKAGE, a name that os_install takes.
# shellcheck disable=SC2154 # The caller sets both.

BUILD_PROGRAM=$PROGRAM

build_program() {
  has "$PROGRAM" || os_install "$PACKAGE"
  ln -s "$(command -v "$PROGRAM")" "$PROGRAM"
}
