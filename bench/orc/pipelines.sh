# GStreamer pipelines that spend their time in ORC code. The benchmark times them, and CI compares
# their bytes.
# shellcheck shell=bash

# picture FORMAT WIDTH HEIGHT: the caps of raw video.
picture() { echo "video/x-raw,format=$1,width=$2,height=$3"; }

# convert SOURCE FROM TO WIDTH HEIGHT
convert() { echo "$1 ! $(picture "$2" "$4" "$5") ! videoconvert ! $(picture "$3" "$4" "$5")"; }

# scale SOURCE FORMAT METHOD WIDTH HEIGHT: to two thirds.
scale() {
  echo "$1 ! $(picture "$2" "$4" "$5") ! videoscale method=$3 !" \
    "$(picture "$2" $(($4 * 2 / 3)) $(($5 * 2 / 3)))"
}

# compose SOURCE FORMAT BACKGROUND WIDTH HEIGHT: two translucent layers.
compose() {
  local layer
  layer="$1 ! $(picture "$2" "$4" "$5") ! mix."
  echo "$layer $layer compositor name=mix background=$3" \
    "sink_0::alpha=0.8 sink_1::alpha=0.4 sink_1::xpos=13 ! video/x-raw,format=$2"
}

# with_liborc FOLDER PIPELINE...: runs a pipeline on the liborc-0.4.so.0 in a folder.
with_liborc() { LD_LIBRARY_PATH=$1 gst-launch-1.0 -q "${@:2}"; }

# library_folder FILE FOLDER: makes a folder that holds nothing but FILE as liborc-0.4.so.0.
library_folder() { mkdir -p "$2" && cp "$1" "$2/liborc-0.4.so.0"; }
