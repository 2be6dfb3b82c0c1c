// The entry point of an applet that CMake builds.
#include <kikori.h>
#include <stdio.h>

// `kikori build --form c` defines these.
extern const unsigned char kikori_image[];
extern const size_t kikori_image_size;

int main(int argc, char **argv) {
  // Haskell's output is flushed before each native procedure. This keeps theirs in order with it.
  setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
  return kikori_applet_main(kikori_image, kikori_image_size, kikori_register_natives, argc, argv);
}
