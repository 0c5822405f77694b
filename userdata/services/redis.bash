#!/bin/bash
# Redis as a workload's service: installed | packages FAMILY | variables PORT | ready | statements | items | start OPTIONS…
set -e

find_program() { program=$(command -v redis-server || command -v redis6-server || command -v valkey-server); }

# What never expires, and what no limit on memory evicts. Ten years is as good as never: it is what a timestamp gives
# when taken for a time to live. Such keys and the members of collections count in each database's first 100,000 keys.
# So do their bytes, which are scaled to all keys.
COUNT_ITEMS="if redis.call('INFO', 'memory'):find('maxmemory:[1-9].*maxmemory_policy:allkeys') then return { 0, 0 } end
  local total, bytes, sizes = 0, 0, { list = 'LLEN', set = 'SCARD', zset = 'ZCARD', hash = 'HLEN', stream = 'XLEN' }
  for db, keys, expiring in redis.call('INFO', 'keyspace'):gmatch('db(%d+):keys=(%d+),expires=(%d+)') do
    redis.call('SELECT', db)
    total = total + keys - expiring
    local seen = redis.call('SCAN', 0, 'COUNT', 100000)[2]
    for _, key in ipairs(seen) do
      local size, ttl = sizes[redis.call('TYPE', key).ok], redis.call('TTL', key)
      local isFarOff = ttl > 10 * 365 * 86400
      if isFarOff then total = total + 1 end
      if isFarOff or ttl == -1 then
        bytes = bytes + redis.call('MEMORY', 'USAGE', key) * keys / #seen
        if size then total = total + redis.call(size, key) - 1 end
      end
    end
  end
  return { total, bytes }"

# The answer to one command.
ask() {
  exec 3<>"/dev/tcp/127.0.0.1/$PORT"
  printf '%s\r\nQUIT\r\n' "$1" >&3
  tr -d '\r' <&3 | sed 's/^-/ERROR: /'
}

case $1 in
installed) find_program ;;
packages) if [[ $2 == amazon ]]; then echo redis; else echo redis-server; fi ;;
variables) echo "REDIS_URL=redis://127.0.0.1:$2" ;;
ready)
  exec 3<>"/dev/tcp/127.0.0.1/$PORT"
  printf 'PING\r\n' >&3
  read -r -t 5 answer <&3
  [[ $answer != -LOADING* ]]
  ;;
statements)
  ask 'INFO commandstats' | sed -nE '/^ERROR/p
    s/^cmdstat_([a-zA-Z0-9_.|-]+):calls=([0-9]+),usec=([0-9]+).*/{"text": "\U\1\E", "calls": \2, "us": \3}/p'
  ;;
items) ask "EVAL \"${COUNT_ITEMS//$'\n'/ }\" 0" | sed -nE '/^ERROR/p; 2s/^:/items /p; 3s/^:/bytes /p' ;;
start)
  find_program
  exec "$program" --bind 127.0.0.1 --port "$PORT" --dir "$DATA" "${@:2}"
  ;;
esac
