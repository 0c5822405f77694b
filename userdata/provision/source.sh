# shellcheck shell=bash
# Downloads from the lab's source: its bucket on AWS, a web server for a guest.

# Tests put a whole host in a folder.
root=${TUNELAB_ROOT:-}
export HOME=${HOME:-/root} PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/snap/bin

source_setting() {
  sed -n "s/^$1=//p" "$root/etc/tunelab/source.conf"
}

download_once() {
  case $1 in
  s3://*) timeout 120 aws s3 cp --region "$(source_setting region)" --only-show-errors "$1" "$2" ;;
  *) curl --fail --silent --show-error --connect-timeout 10 --max-time 120 --output "$2" "$1" ;;
  esac
}

# download URL FILE TRIES. FILE is replaced whole or not at all; download_error says why not.
download() {
  local try
  for ((try = 1; try <= $3; try++)); do
    ((try == 1)) || sleep 5
    if download_error=$(download_once "$1" "$2.$$" 2>&1); then
      mv "$2.$$" "$2"
      return
    fi
    echo "Cannot download $1 (try $try of $3): $download_error" >&2
  done
  rm -f "$2.$$"
  return 1
}
