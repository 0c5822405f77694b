# nginx_prepare AFFINITY LISTEN_OPTION: writes servers/nginx.conf out for this host, and sets SERVER_COMMAND.
nginx_prepare() {
  local folder=$SERVER_STATE_DIR/nginx conf user='root root'
  # A user namespace has only root.
  ! whole_host || user="nobody $(id -gn nobody)"
  read_file "$USERDATA/servers/nginx.conf"
  conf=${REPLY/@USER@/$user}
  conf=${conf/@WORKERS@/$WORKER_COUNT}
  conf=${conf/@AFFINITY@/$1}
  conf=${conf/@PORT@/$SERVER_PORT}
  conf=${conf/@LISTEN@/$2}
  mkdir -p "$folder" && printf '%s\n' "$conf" >"$folder/nginx.conf" || fail "$folder cannot be written." || return
  build_once nginx || return
  SERVER_COMMAND=("$REPLY" -p "$folder/" -c nginx.conf -e stderr) SERVER_REVISION=$conf
}
