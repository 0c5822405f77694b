# All that differs between distributions is in os/, one file a family. Each defines:
#   os_packages NAME            the packages that give one of our names, such as compiler or perf
#   os_package_install NAMES…   one attempt
#   os_boot_line                the arguments of the next boot
#   os_boot_can_edit ARG        fails if an edit of that argument could not be undone
#   os_boot_edit +ARG|-ARG…     removes arguments, and adds them in place of any others of their name
#   os_boot_unfinished ARG present|absent
#                               whether an edit was cut short, given how os_boot_line has the argument

# Sets OS_ID, OS_VERSION, OS_NAME and OS_FAMILY, and loads the family's file if there is one.
os_load() {
  [[ -z $OS_ID ]] || return 0
  local key value like=
  OS_ID=unknown OS_NAME=Linux OS_FAMILY=
  [[ -r /etc/os-release ]] || return 0
  while IFS='=' read -r key value; do
    value=${value//[\"\']/}
    case $key in
    ID) OS_ID=$value ;;
    ID_LIKE) like=$value ;;
    VERSION_ID) OS_VERSION=$value ;;
    PRETTY_NAME) OS_NAME=$value ;;
    esac
  done </etc/os-release
  [[ $OS_ID != amzn ]] || OS_FAMILY=amazon
  if contains debian "$OS_ID" "$like"; then OS_FAMILY=debian; fi
  [[ -z $OS_FAMILY ]] || import "os/$OS_FAMILY"
}

# os_install NAME…: our names (compiler, autotools, openssl, liburing, perf, tc, audit, docker, h2load) or
# the distribution's. One unknown name fails them all, so install what is optional on its own.
os_install() {
  local name attempt packages=()
  os_load
  if ! whole_host || [[ -z $OS_FAMILY ]]; then
    say "Missing: $*. Install it with this machine's package manager, then try again."
    return 1
  fi
  for name; do
    os_packages "$name"
    # shellcheck disable=SC2206
    packages+=($REPLY)
  done
  # At first boot other agents hold the package manager's lock, or empty its cache under it.
  for attempt in 1 2 3 4 5; do
    if os_package_install "${packages[@]}" >&2; then return; fi
    ((attempt == 5)) || sleep $((attempt * 3))
  done
  say "Installing ${packages[*]} failed 5 times. The package manager's own words are above."
  return 1
}

# arguments_named ARGUMENT LINE: the kernel's words in LINE with that argument's name. Those after -- are init's.
arguments_named() {
  local word named=''
  split "${2%% -- *}"
  for word in "${WORDS[@]}"; do [[ ${word%%=*} != "${1%%=*}" ]] || named+=" $word"; done
  REPLY=${named# }
}

# argument_state ARGUMENT LINE: present if it is the last of its name, which is the one that the kernel obeys.
argument_state() {
  arguments_named "$1" "$2"
  if [[ ${REPLY##* } == "$1" ]]; then REPLY=present; else REPLY=absent; fi
}
