# Debian and Ubuntu.

# Read last, so that a cloud image's own file cannot overwrite it.
GRUB_DROP_IN=/etc/default/grub.d/zz-tunelab.cfg

os_packages() {
  case $1:$OS_ID in
  compiler:*) REPLY='gcc libc6-dev make' ;;
  autotools:*) REPLY='g++ autoconf automake libtool file' ;;
  openssl:*) REPLY=libssl-dev ;;
  liburing:*) REPLY=liburing-dev ;;
  nghttp2:*) REPLY=libnghttp2-dev ;;
  tc:*) REPLY=iproute2 ;;
  audit:*) REPLY=auditd ;;
  docker:*) REPLY='docker.io apparmor iptables' ;;
  h2load:*) REPLY=nghttp2-client ;;
  perf:ubuntu) read_file /proc/sys/kernel/osrelease && REPLY=linux-tools-$REPLY ;;
  perf:*) REPLY=linux-perf ;;
  *) REPLY=$1 ;;
  esac
}

os_package_install() {
  if debian_installed "$@"; then return; fi
  timeout 300 apt-get update -q &&
    DEBIAN_FRONTEND=noninteractive timeout 600 apt-get install -q -y --no-install-recommends \
      -o DPkg::Lock::Timeout=120 "$@"
}

# An image may come with all that it needs, and with no package source.
debian_installed() {
  local states
  states=$(dpkg-query -W -f '${db:Status-Status} ' "$@" 2>/dev/null) && [[ $states =~ ^(installed )+$ ]]
}

os_boot_line() {
  local pattern=$'\n[ \t]*linux(16|efi)?[ \t]+([^\n]*)'
  has update-grub && read_file /boot/grub/grub.cfg && [[ $REPLY =~ $pattern ]] ||
    fail 'The host does not boot through GRUB.' || return
  REPLY=${BASH_REMATCH[2]}
}

os_boot_can_edit() { return 0; }

os_boot_unfinished() {
  local unapplied=+
  [[ $2 == absent ]] || unapplied=-
  read_file "$GRUB_DROP_IN" && [[ $REPLY$'\n' == *"# $unapplied$1"$'\n'* ]]
}

# The drop-in has a line for each edit, which ends in "# +ARGUMENT" or "# -ARGUMENT". The host's own files
# are never edited, so an argument comes back as it was once its line is gone.
os_boot_edit() {
  local edit other own edits=() kept text=
  [[ ! -f $GRUB_DROP_IN ]] || mapfile -t edits < <(sed 's/.*# //' "$GRUB_DROP_IN")
  for edit; do
    kept=()
    for other in "${edits[@]}"; do
      [[ ${other:1} == "${edit:1}" || ($edit == +* && ${other%%=*} == "${edit%%=*}") ]] || kept+=("$other")
    done
    edits=("${kept[@]}" "$edit")
  done
  own=$(debian_own_arguments)
  for edit in "${edits[@]}"; do
    argument_state "${edit:1}" "$own"
    [[ ${edit:0:1}$REPLY == +present || ${edit:0:1}$REPLY == -absent ]] || { debian_edit_line "$edit" && text+=$'\n'$REPLY; }
  done
  if [[ -n $text ]]; then
    mkdir -p "${GRUB_DROP_IN%/*}" && save_file "$GRUB_DROP_IN" "${text:1}" || return
  else
    rm -f "$GRUB_DROP_IN"
  fi
  capture update-grub && sync
}

# Prints them as update-grub would find them without the drop-in.
debian_own_arguments() {
  local file
  for file in /etc/default/grub /etc/default/grub.d/*.cfg; do
    # shellcheck source=/dev/null
    [[ $file == "$GRUB_DROP_IN" || ! -e $file ]] || source "$file" >/dev/null
  done
  echo "$GRUB_CMDLINE_LINUX $GRUB_CMDLINE_LINUX_DEFAULT"
}

debian_edit_line() {
  local name word=${1:1} unwanted=${1:1} line=
  [[ $1 == -* ]] || unwanted="${word%%=*}(=[^ ]*)?"
  for name in GRUB_CMDLINE_LINUX GRUB_CMDLINE_LINUX_DEFAULT; do
    line+="$name=\$(echo \" \$$name \" | sed -E ':a; s/ $unwanted / /; ta; s/^ //; s/ \$//'); "
  done
  [[ $1 == -* ]] || line+="GRUB_CMDLINE_LINUX=\"\$GRUB_CMDLINE_LINUX $word\"; "
  REPLY="$line# $1"
}
