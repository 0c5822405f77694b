# shellcheck shell=bash
# As BASH_ENV, kills the engine just before the KILL_AT'th step that may change something.

count_step() {
  case $1 in
  capture\ * | mv\ * | rm\ * | mkdir\ * | save_file\ * | write_kernel_file\ * | signal_processes\ * | disown | 'CACHE=()')
    ((--steps_left != 0)) || builtin kill -KILL $$
    ;;
  esac
}

if [[ -n ${KILL_AT:-} ]]; then
  steps_left=$KILL_AT
  unset KILL_AT
  set -T
  trap 'count_step "$BASH_COMMAND"' DEBUG
fi
