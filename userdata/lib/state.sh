# What the engine remembers, in state_dir. A table is an associative array, kept as lines of key, tab, value.

STATE_FORMAT=1

# By setting: its value before the engine touched it, and the tweak that did. That name starts with
# $BY_SIDE_EFFECT if the tweak did not write the setting itself.
declare -gA ORIGINALS OWNERS
BY_SIDE_EFFECT='~'
# By setting: the boot in which a value was left for the next one.
declare -gA AWAITED
# By SETTING=VALUE: the status and reason of a write that went wrong in the last apply.
# Under `guard`: why that apply took settings back.
declare -gA ERRORS
# What the last apply asked of the server: its name, whether to run it, and whether for a profile.
declare -gA REQUEST

# Servers whose tunings share the host's settings may run side by side. TUNELAB_INSTANCE numbers those
# after the first, and each has a folder for its plan, its request and all that describes its processes.
server_state_select() { SERVER_STATE_DIR=$STATE_DIR${TUNELAB_INSTANCE:+/instances/$TUNELAB_INSTANCE}; }
server_state_select
[[ -d $SERVER_STATE_DIR ]] || mkdir -p "$SERVER_STATE_DIR"

table_file() {
  if contains "$1" REQUEST STARTED REFUSALS; then REPLY=$SERVER_STATE_DIR/${1,,}; else REPLY=$STATE_DIR/${1,,}; fi
}

state_load() {
  local table
  for table in ORIGINALS OWNERS AWAITED ERRORS REQUEST; do table_load $table; done
}

table_load() {
  local REPLY
  table_file "$1"
  local file=$REPLY key value
  [[ -e $file ]] || return 0
  {
    IFS=$'\t' read -r key value && [[ $key == format && $value == "$STATE_FORMAT" ]] ||
      die "$file is not in format $STATE_FORMAT. Revert with the tunelab that wrote it. Nothing was changed."
    while IFS=$'\t' read -r key value; do printf -v "$1[\$key]" %b "$value"; done
  } <"$file"
}

# table_save TABLE…, in that order
table_save() {
  local table
  for table; do table_save_changes "$table"; done
}

table_save_changes() {
  local REPLY
  table_file "$1"
  local file=$REPLY keys key value text=format$'\t'$STATE_FORMAT
  eval "keys=(\"\${!$1[@]}\")"
  [[ -e $file ]] || ((${#keys[@]})) || return 0
  for key in "${keys[@]}"; do
    value="$1[\$key]"
    value=${!value}
    value=${value//\\/\\\\}
    text+=$'\n'$key$'\t'${value//$'\n'/\\n}
  done
  if read_file "$file" && [[ $REPLY == "$text" ]]; then return; fi
  save_file "$file" "$text" || die "$file cannot be saved, so nothing more was changed. Is the disk full?"
}
