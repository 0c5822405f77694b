# The article's programs are fetched by the host that runs them, at the commits in `pins`.
# A file in the state folder's pins/, holding COMMIT or URL#COMMIT, overrides the pin of its name.

UPSTREAM=$USERDATA/build/upstream

# upstream_depends_on NAME…: a change of these pins calls for a new build.
upstream_depends_on() {
  local name
  BUILD_SOURCES+=("$UPSTREAM"/{pins,*.sh})
  for name; do
    [[ ! -f $STATE_DIR/pins/$name ]] || BUILD_SOURCES+=("$STATE_DIR/pins/$name")
  done
}

# upstream_pin NAME: sets PIN_URL and PIN_COMMIT.
upstream_pin() {
  local pin
  pin=$(sed -n "s/^$1 //p" "$UPSTREAM/pins")
  if read_file "$STATE_DIR/pins/$1"; then
    if [[ $REPLY == *'#'* ]]; then pin=$REPLY; else pin="${pin%#*}#$REPLY"; fi
  fi
  PIN_URL=${pin%#*} PIN_COMMIT=${pin##*#}
}

# upstream_require PACKAGE PROGRAM…
upstream_require() {
  local program
  for program in "${@:2}"; do
    has "$program" || os_install "$1"
  done
}

# Prints the name of a gcc that knows -std=gnu2x, which newer versions of libreactor need.
# Amazon Linux 2 has gcc 7, and packages gcc 10 under another name.
upstream_compiler() {
  upstream_require compiler gcc make >&2
  if gcc -std=gnu2x -fsyntax-only -x c /dev/null 2>/dev/null; then
    echo gcc
  else
    upstream_require gcc10 gcc10-gcc >&2 && echo gcc10-gcc
  fi
}

# upstream_checkout NAME [PATH]: the pinned tree, or a part of it, in ./NAME. Notes the commit in ./commits.
upstream_checkout() {
  upstream_pin "$1"
  local store=$BUILDS_DIR/sources/$1-$PIN_COMMIT.git
  [[ -d $store ]] || upstream_fetch "$store"
  mkdir "$1"
  GIT_INDEX_FILE=$PWD/$1.index git --git-dir="$store" --work-tree="$1" checkout -q "$PIN_COMMIT" -- "${2:-.}"
  echo "$1 $PIN_COMMIT" >>commits
}

# Every variant builds from one download, so a change of stage needs no network.
upstream_fetch() {
  local try
  upstream_require git git
  git init -q --bare fetched.git
  for try in 1 2 3; do
    if GIT_TERMINAL_PROMPT=0 timeout 300 git --git-dir=fetched.git fetch -q --depth 1 "$PIN_URL" "$PIN_COMMIT"; then
      mkdir -p "${1%/*}"
      # Another variant's build may have got there first.
      mv -T fetched.git "$1" || [[ -d $1 ]]
      rm -rf fetched.git
      return
    fi
    ((try == 3)) || sleep "$try"
  done
  die "Cannot fetch commit $PIN_COMMIT from $PIN_URL. If it has moved, give another pin."
}
