# Sourced by the benchmarks whose peer is C.
# shellcheck shell=bash

# build_peers SOURCE FOLDER WIDTH...: makes FOLDER/{gcc,clang}WIDTH-{fast,strict}.so, where a WIDTH
# is empty or -wide. They are linked without -ffast-math, which would make them flush denormals.
build_peers() {
  local compiler width mode flags
  for compiler in gcc clang; do
    for width in "${@:3}"; do
      for mode in fast strict; do
        flags=(-O3 -march=native -fPIC)
        [ $compiler = gcc ] || flags+=(-fveclib=libmvec)
        [ $mode = strict ] || flags+=(-ffast-math)
        [ -z "$width" ] || [ "$(uname -m)" != x86_64 ] || flags+=(-mprefer-vector-width=512)
        $compiler "${flags[@]}" -c "$1" -o "$2/peer.o"
        $compiler -shared "$2/peer.o" -lm -o "$2/$compiler$width-$mode.so"
      done
    done
  done
}
