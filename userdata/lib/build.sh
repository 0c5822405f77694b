# Programs are built on the host, once for each variant, by the recipes in build/. A recipe defines:
#   build_program    makes the program in the current folder, under `set -e`; its output is the build log
#   BUILD_PROGRAM    the program's path in that folder; default: the recipe's name
#   BUILD_SOURCES    an array of the files, besides the recipe, whose change calls for a new build

# build_once NAME [VARIABLE=VALUE…]: the program's path. The recipe sees the variables.
build_once() {
  local name=$1 folder
  [[ $name =~ ^[a-z0-9-]+$ && -f $USERDATA/build/$name.sh ]] || fail "There is no tool \"$name\"." || return
  build_describe "$@" || return
  folder=$BUILDS_DIR/$name-${REPLY%% *}
  local program=$folder/${REPLY#* }
  [[ -e $folder/.built && -x $program ]] || build_run "$folder" "$program" "$@" || return
  REPLY=$program
}

# A checksum of all that the build depends on, then the program's name.
build_describe() {
  REPLY=$(
    BUILD_PROGRAM=$1 BUILD_SOURCES=()
    # shellcheck disable=SC2163
    (($# == 1)) || export "${@:2}"
    # shellcheck source=/dev/null
    source "$USERDATA/build/$1.sh"
    sum=$(cat "$USERDATA/build/$1.sh" "${BUILD_SOURCES[@]}" - <<<"${*:2}" | cksum) || exit
    printf '%08x %s' "${sum%% *}" "$BUILD_PROGRAM"
  ) || fail "The sources of $1 cannot be read."
}

# Hosts may share the folder, so the first builds and the others wait.
build_run() {
  local folder=$1 program=$2 name=$3
  mkdir -p "$BUILDS_DIR" || fail "$BUILDS_DIR cannot be made." || return
  {
    flock 8
    [[ ! -e $folder/.built || ! -x $program ]] || return 0
    log "building ${*:3}"
    # A process of its own, since bash ignores `set -e` anywhere below a condition.
    if rm -rf "$folder" && mkdir "$folder" &&
      env "${@:4}" "$BASH" "$TUNELAB_HOST" recipe "$name" "$folder" </dev/null >"$folder.log" 2>&1 8>&- 9>&- &&
      [[ -x $program ]]; then
      ! whole_host || sync
      : >"$folder/.built"
    else
      fail "Building $name failed. The end of $folder.log:"$'\n'"$(tail -n 40 "$folder.log")"
    fi
  } 8>>"$folder.lock"
}
