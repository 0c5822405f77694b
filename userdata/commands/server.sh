# server pids|services|log|stop: the server's processes, one a line and the first one first; the name and
# first process of each of its services; its output; or its end.

import lib/state lib/server

command_server() {
  case $* in
  pids)
    server_running || die 'No server is running.'
    process_tree "$SERVER_PID"
    echo "${REPLY// /$'\n'}"
    ;;
  services) services_list ;;
  log)
    [[ -e $SERVER_LOG ]] || die 'No server has been started.'
    runtime_fetch_log
    tail -n 200 "$SERVER_LOG" | hide_secrets
    ;;
  stop)
    lock_engine
    table_load REQUEST
    REQUEST['run']=no
    table_save REQUEST
    server_stop || die "$REASON"
    ;;
  *) usage 'Usage: tunelab-host server pids|services|log|stop' ;;
  esac
}
