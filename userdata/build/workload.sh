# A workload file's server, whose id is in WORKLOAD. Its program runs the file's `start` in the built source.

BUILD_PROGRAM=start
BUILD_SOURCES=("$USERDATA"/servers/workload-start.bash "$USERDATA"/services/*.bash)

build_program() {
  local service
  import lib/workload
  workload_load "$WORKLOAD" || die "$REASON"
  chmod 700 "${WORKLOAD_DIR%/*}"
  os_load
  mkdir source
  for service in "${WORKLOAD_SERVICES[@]}"; do install_service "$service"; done
  # Now, while the host may still install a compiler.
  build_once tunelab-supervise || die "$REASON"
  if [[ -n $WORKLOAD_IMAGE ]]; then fetch_image; else build_source; fi
  install -m 755 "${BUILD_SOURCES[0]}" start
  install -m 600 "$WORKLOAD_DIR/start" commands
}

install_service() {
  service_script "$1" || return 0
  local script=$REPLY packages
  if bash "$script" installed; then return; fi
  read -ra packages < <(bash "$script" packages "$OS_FAMILY")
  os_install "${packages[@]}"
}

fetch_image() {
  whole_host || die 'The local lab runs no containers. Use --lab vm, ssh or aws, or give the server as a folder.'
  install_packages
  has docker || os_install docker
  docker info >/dev/null || systemctl start docker
  docker image inspect --format '{{.Id}}' "$WORKLOAD_IMAGE" || docker pull "$WORKLOAD_IMAGE"
}

install_packages() {
  local packages
  read_file "$WORKLOAD_DIR/packages-$OS_FAMILY" && [[ -n $REPLY ]] || return 0
  read -ra packages <<<"$REPLY"
  if whole_host; then
    os_install "${packages[@]}"
  else
    echo "The local lab installs no packages. This server lists: ${packages[*]}"
  fi
}

build_source() {
  local certificate=()
  install_packages
  if [[ $WORKLOAD_SCHEME == https ]] && has openssl; then
    openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=localhost -keyout key.pem -out cert.pem 2>openssl.log ||
      die "$(<openssl.log)"
    certificate=("TLS_CERT=$PWD/cert.pem" "TLS_KEY=$PWD/key.pem")
  fi
  tar --extract --gzip --no-same-owner --directory source --file "$WORKLOAD_DIR/source.tar.gz"
  (cd source && env -u LC_ALL "${certificate[@]}" "${WORKLOAD_ENV[@]}" bash -e "$WORKLOAD_DIR/build") 2>&1 |
    hide_listed "$WORKLOAD_DIR/secrets"
}
