// The linker takes this from its archive only for an applet that has no definition of its own.
#include <kikori.h>

kikori_error *kikori_register_natives(const kikori_natives *natives) {
  (void)natives;
  return NULL;
}
