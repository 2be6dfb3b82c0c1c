# Sourced by CI's jobs and the benchmarks. Each function installs a peer unless it is there already.
# shellcheck shell=bash
PEERS=${KIKORI_PEERS:-$HOME/.cache/kikori/peers}
mkdir -p "$PEERS"

# build_all: the command, the libraries and the examples, in target/debug. Selecting what `cargo test`
# does gives every dependency the same features, so that nothing is compiled twice.
build_all() { cargo build -q --lib --bins --tests --examples; }

# need_debian PACKAGE...
need_debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "$@" >&2
}

# need_conda NAME PACKAGE...: an environment of conda-forge's packages at $PEERS/NAME.
need_conda() {
  [ -d "$PEERS/$1/conda-meta" ] || micromamba create -y -q -p "$PEERS/$1" -c conda-forge "${@:2}" >&2
}

# need_python PACKAGE...: installs into one virtual environment, and puts that first on PATH.
need_python() {
  [ -d "$PEERS/python" ] || python3 -m venv "$PEERS/python"
  export PATH=$PEERS/python/bin:$PATH
  pip install -q --disable-pip-version-check "$@" >&2
}

# need_ghc: sets GHC to GHC 9.10 with the vector package.
need_ghc() {
  export GHC=$PEERS/ghc/bin/ghc
  [ -x "$GHC" ] || "$(dirname "${BASH_SOURCE[0]}")/../tools/get-ghc" "$PEERS/ghc" >&2
}

# need_liborc: sets LIBORC to the prefix of liborc 0.4.42, and ORC_CORPUS to a folder of real programs.
need_liborc() {
  export LIBORC=$PEERS/orc ORC_CORPUS=$PEERS/orc-corpus
  need_conda orc gstreamer-orc=0.4.42
  [ -d "$ORC_CORPUS" ] && return
  "$(dirname "${BASH_SOURCE[0]}")/../tools/get-orc-corpus" "$ORC_CORPUS.part" >&2
  mv "$ORC_CORPUS.part" "$ORC_CORPUS"
}
