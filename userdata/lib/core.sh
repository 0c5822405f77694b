# What every part of the engine uses. Functions answer in REPLY, because $(…) costs a fork and a trial
# waits for hundreds of answers. A function that fails leaves the cause in REASON.

declare -gA IMPORTED CACHE

# The status of a write that the host turns down as something it cannot do.
REFUSED=3

# import PATH…: loads files of userdata/, such as lib/cpus, once each.
import() {
  local module
  for module; do
    [[ -z ${IMPORTED[$module]} ]] || continue
    IMPORTED[$module]=1
    # shellcheck source=/dev/null
    source "$USERDATA/$module.sh"
  done
}

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

usage() {
  say "$*"
  exit 2
}

fail() {
  REASON=$*
  return 1
}

has() { command -v "$1" >/dev/null; }

defined() { declare -F "$1" >/dev/null; }

# contains WORD WORDS…
contains() { [[ " ${*:2} " == *" $1 "* ]]; }

# split TEXT: answers in the array WORDS. A * stays a *.
split() {
  set -f
  # shellcheck disable=SC2206
  WORDS=($1)
  set +f
}

# read_file PATH: its text, without the last newline.
read_file() {
  local lines
  REPLY=
  # Not `read -d ''`: older bash then reads a byte at a time, and a sysctl ends after its first digit.
  [[ -r $1 ]] && mapfile lines 2>/dev/null <"$1" || return 1
  printf -v REPLY %s "${lines[@]}"
  REPLY=${REPLY%$'\n'}
}

# write_kernel_file PATH TEXT: for /proc and /sys, where the error is all that explains a refusal.
write_kernel_file() {
  if printf '%s\n' "$2" 2>"$STATE_DIR/write-error" >"$1"; then return; fi
  read_file "$STATE_DIR/write-error"
  fail "Writing \"$2\" to $1 failed: ${REPLY##*: }." || refused_if_unsupported
}

# Follows a failure: tells a host that cannot do a thing from one that went wrong.
refused_if_unsupported() {
  [[ ! $REASON =~ 'not supported'|'unsupported parameter'|'Invalid argument'|'out of range' ]] || return "$REFUSED"
  ! whole_host && [[ $REASON =~ 'not permitted'|'Permission denied'|'Read-only' ]] || return 1
  REASON+=' The lab needs real root for this: run it as root, or use --lab vm or --lab aws.'
  return "$REFUSED"
}

needs_host() {
  if whole_host; then return; fi
  [[ $ROLE == server ]] || fail "$1 the whole machine, which this client shares and never changes." || return
  fail "$1 the whole machine, which this lab never changes. Use --lab vm or --lab aws."
}

needs_program() { has "$1" || fail "$1 is not installed."; }

# capture COMMAND…: all that it prints.
capture() {
  REPLY=$("$@" 2>&1) || fail "\`$*\` failed: ${REPLY:-it gave no reason}"
}

# cached COMMAND…: like capture, but runs it once until something is written.
cached() {
  local command=$*
  if [[ -z ${CACHE[$command]} ]]; then
    if capture "$@"; then CACHE[$command]=+$REPLY; else CACHE[$command]=-$REASON; fi
  fi
  REPLY=${CACHE[$command]:1}
  [[ ${CACHE[$command]} == +* ]] || fail "$REPLY"
}

# save_file PATH TEXT: all of it or none, and on a real host safe from a power cut. A link stays a link.
save_file() {
  local file=$1 own='' end=$'\n'
  if [[ -L $1 ]]; then
    file=$(readlink -m "$1")
    [[ -f $file || ! -e $file ]] || fail "$1 is a link to $file, which is not a plain file. Remove the link." || return
  fi
  # A file of the host's own may be private, and may lack its last newline.
  if whole_host && [[ $1 != "$STATE_DIR"/* ]]; then
    [[ ! -e $file ]] || own=yes
    echo "$file.new" >"$STATE_DIR/unfinished-file"
  fi
  [[ -z $own || -z $(tail -c 1 "$file") ]] || end=
  printf %s "$2$end" >"$file.new" || fail "$file cannot be written." || return
  [[ -z $own ]] || cp --attributes-only --preserve=mode,ownership "$file" "$file.new" || return
  flush "$file.new" && mv -f "$file.new" "$file" && flush "${file%/*}"
}

# What save_file left outside the state folder, if its run was killed.
remove_unfinished_file() { ! read_file "$STATE_DIR/unfinished-file" || [[ ! -e $REPLY ]] || rm "$REPLY"; }

# flush PATH. Amazon Linux 2's sync flushes everything instead, and warns that it does.
flush() { ! whole_host || sync "$1" 2>/dev/null || fail "$1 cannot be flushed to disk."; }

# wait_until SECONDS COMMAND…
wait_until() {
  local deadline=$((SECONDS + $1)) tries=0
  until "${@:2}"; do
    ((SECONDS <= deadline)) || return 1
    if ((tries++ < 20)); then sleep 0.005; else sleep 0.1; fi
  done
}

# One change at a time. The kernel lets go of the lock however its holder ends.
lock_engine() {
  exec 9>>"$STATE_DIR/lock"
  flock -w 900 9 || die "Another tunelab-host has held $STATE_DIR/lock for 15 minutes. See \`tunelab logs\`."
}

# log TEXT: a line for `tunelab-host logs`.
log() { printf '%(%FT%T%z)T %s\n' -1 "$*" >>"$STATE_DIR/engine.log"; }

# notice_set NAME TEXT: something that status, and so every result, repeats until notice_clear NAME.
notice_set() { mkdir -p "$STATE_DIR/notices" && save_file "$STATE_DIR/notices/$1" "$2"; }

notice_clear() { [[ ! -e $STATE_DIR/notices/$1 ]] || rm "$STATE_DIR/notices/$1"; }

# json_string TEXT
json_string() {
  REPLY=${1//\\/\\\\}
  REPLY=${REPLY//\"/\\\"}
  REPLY=${REPLY//$'\n'/\\n}
  REPLY=\"${REPLY//[[:cntrl:]]/ }\"
}

# json_fields NAME TEXT [NAME TEXT]…: members of an object, without its braces.
json_fields() {
  local fields=
  while (($#)); do
    if [[ $2 == *[\\\"[:cntrl:]]* ]]; then json_string "$2" && fields+=,\"$1\":$REPLY; else fields+=,\"$1\":\"$2\"; fi
    shift 2
  done
  REPLY=${fields#,}
}
