# server pids|services|statements|items|written FILE|log|stop|restart: the server's processes, one a line and the first
# one first; the name and first process of each of its services; what its databases have run, and what Redis holds;
# how many of a workload's files are newer than FILE; its output; its end; or a fresh start as the last apply made it.

import lib/state lib/server

command_server() {
  case $* in
  pids)
    server_running || die 'No server is running.'
    process_tree "$SERVER_PID"
    echo "${REPLY// /$'\n'}"
    ;;
  services) services_list ;;
  statements | items) services_count "$1" ;;
  'written '*) workload_count_written "$2" ;;
  log)
    [[ -e $SERVER_LOG ]] || die 'No server has been started.'
    runtime_fetch_log
    log_end "$SERVER_LOG" 200
    ;;
  stop)
    lock_engine
    table_load REQUEST
    REQUEST['run']=no
    table_save REQUEST
    server_stop || die "$REASON"
    ;;
  restart) server_restart ;;
  *) usage 'Usage: tunelab-host server pids|services|statements|items|written FILE|log|stop|restart' ;;
  esac
}

# Much quicker than an apply, since it neither reads nor writes the host's settings.
server_restart() {
  import lib/plan
  lock_engine
  table_load REQUEST
  [[ -n ${REQUEST[server]} ]] || die 'No server has been started.'
  REQUEST['run']=yes
  table_save REQUEST
  plan_load "$SERVER_STATE_DIR/plan"
  server_load
  server_start_unless_running "$SERVER_PLAN" "${STARTED[settings]}" restart && return
  say "$REASON"
  server_stop || say "$REASON"
  exit 1
}
