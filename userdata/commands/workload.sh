# workload build ID[.KNOBS] [ID[.KNOBS]]: builds an uploaded workload, unless a build with the same inputs is there.
#   The second is a built one that holds its dependencies.
# workload forget ID: removes one that holds secrets, with its builds, unless its server is meant to go on running.

import lib/build lib/workload

# What a workload gets of this host's environment. The second are for its build alone.
TOOLCHAIN_VARIABLES='^(PATH|HOME|USER|LOGNAME|LANG|TZ|LD_LIBRARY_PATH|PKG_CONFIG_PATH|VIRTUAL_ENV|CONDA_PREFIX|'
TOOLCHAIN_VARIABLES+='(PYENV|RBENV|DOTNET)_ROOT|(PYENV|RBENV)_VERSION|(NVM|ASDF|ASDF_DATA|MISE_DATA)_DIR|NPM_CONFIG_PREFIX|'
TOOLCHAIN_VARIABLES+='(JAVA|MAVEN|CARGO|RUSTUP|VOLTA|PNPM|GEM)_HOME|GEM_PATH|RUSTUP_TOOLCHAIN|GO(ROOT|PATH|BIN|TOOLCHAIN))$'
REGISTRY_VARIABLES='^((HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|'
REGISTRY_VARIABLES+='NPM_CONFIG_(REGISTRY|CAFILE|USERCONFIG)|(YARN|COREPACK)_(NPM_)?REGISTRY(_SERVER)?|'
REGISTRY_VARIABLES+='(PIP|UV)_((EXTRA_)?INDEX(_URL)?|DEFAULT_INDEX|FIND_LINKS|CERT|CONFIG_FILE|TRUSTED_HOST)|'
REGISTRY_VARIABLES+='GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB)|CARGO_(HTTP_CAINFO|REGISTRIES_.*_INDEX)|RUSTUP_DIST_SERVER)$'
# A new release of one of these calls for a new build.
TOOLCHAINS=(cc node python3 go rustc java ruby php dotnet)

command_workload() {
  local id knobs
  IFS=. read -r id knobs <<<"$2"
  case $1:$# in
  build:[23]) workload_load "$id" && workload_build "$id" "$knobs" "${3:-}" || die "$REASON" ;;
  forget:2)
    [[ $id =~ ^[a-z0-9-]+$ ]] || usage "\"$id\" is not a workload's id."
    workload_forget "$id" || die "$REASON"
    ;;
  *) usage 'Usage: tunelab-host workload build|forget ID' ;;
  esac
}

workload_build() {
  local inputs dependencies='' id knobs
  if [[ -n $3 ]]; then
    IFS=. read -r id knobs <<<"$3"
    read_file "$WORK_DIR/workloads/$id/built-$knobs" || fail "The dependencies $3 are not built on this host." || return
    dependencies=$REPLY
  fi
  chmod 700 "${WORKLOAD_DIR%/*}"
  export HOME=${HOME:-/root}
  build_once tunelab-supervise || return
  echo "$REPLY" >"$WORKLOAD_DIR/supervise"
  if [[ -d $WORKLOAD_DIR/stub-bodies ]]; then
    build_once tunelab-stub || return
    echo "${REPLY%/*}" >"$WORKLOAD_DIR/stub-build"
  fi
  readlink -m "$HOME" >"$WORKLOAD_DIR/home"
  save_host_variables "$TOOLCHAIN_VARIABLES" toolchains
  save_host_variables "$REGISTRY_VARIABLES" registries

  WORKLOAD_ENV=()
  if [[ -s $WORKLOAD_DIR/build ]]; then
    workload_add_variables "$WORKLOAD_DIR"/{toolchains,registries,env}
    workload_add_knobs "$2" build
  fi
  read_file "$WORKLOAD_DIR/origin" || REPLY=
  workload_digest "$REPLY" "$(describe_toolchains)"
  inputs=$REPLY
  write_variables "$WORKLOAD_DIR/inputs-$inputs" "${WORKLOAD_ENV[@]}"
  # A build or a set-up can leave a secret in any file and any encoding.
  [[ ! -e $WORKLOAD_DIR/private ]] || BUILDS_DIR=$SCRATCH_DIR/$1
  build_once workload "WORKLOAD=$1" "INPUTS=$inputs" "DEPENDENCIES=$dependencies" &&
    echo "${REPLY%/*}" >"$WORKLOAD_DIR/built.$$" && mv -f "$WORKLOAD_DIR/built.$$" "$WORKLOAD_DIR/built-$2" || return
  [[ -z $WORKLOAD_IMAGE ]] || fetch_image
}

# A tag that the lab pulled may have moved since. One that was made on the host has no registry to ask.
fetch_image() {
  local pulled=$WORK_DIR/pulled-images read_id=(docker image inspect --format '{{.Id}}' "$WORKLOAD_IMAGE")
  capture docker info || capture systemctl start docker || return
  if ! capture "${read_id[@]}" || { [[ $WORKLOAD_IMAGE != *@* ]] && grep -qsxF "$WORKLOAD_IMAGE $REPLY" "$pulled"; }; then
    capture docker pull "$WORKLOAD_IMAGE" && capture "${read_id[@]}" || return
    echo "$WORKLOAD_IMAGE $REPLY" >>"$pulled"
  fi
  echo "$REPLY" >"$WORKLOAD_DIR/image-id"
}

# save_host_variables PATTERN FILE: for starts too, which may come from a boot with another environment.
save_host_variables() {
  local name variables=()
  for name in $(compgen -e); do
    [[ ${name^^} =~ $1 ]] || continue
    variables+=("$name=${!name}")
    # The password in a registry's URL.
    [[ ! ${!name} =~ ://([^/@]{4,})@ ]] || printf '%s\0' "${BASH_REMATCH[1]}" >>"$WORKLOAD_DIR/secrets"
  done
  for name in "${variables[@]}"; do printf '%s\0' "$name"; done >"$WORKLOAD_DIR/$2.$$"
  mv -f "$WORKLOAD_DIR/$2.$$" "$WORKLOAD_DIR/$2"
}

# On a whole host, it is the build that installs them.
describe_toolchains() {
  local name
  whole_host || for name in "${TOOLCHAINS[@]}"; do
    if has "$name"; then stat --dereference --format '%n %s %Y' "$(command -v "$name")"; fi
  done
}

workload_forget() {
  local request
  for request in "$STATE_DIR"/{,instances/*/}request; do
    if grep -qs $'^run\tyes' "$request" && grep -q $'^server\tworkload:'"$1" "$request"; then return; fi
  done
  capture rm -rf "$WORK_DIR/workloads/$1" "${SCRATCH_DIR:?}/$1" "$WORK_DIR"/workloads/login-*
}
