// A native procedure that calls the Haskell function which it is given.
#include <kikori.h>

static kikori_error *bisect(kikori_scope *scope, const kikori_value *arguments, size_t count,
                            void *data) {
  (void)count, (void)data;
  double low = arguments[1].real, high = arguments[2].real;
  for (int step = 0; step < 32; step++) {
    kikori_value middle = kikori_real((low + high) / 2), height;
    kikori_error *error = kikori_scope_call(scope, arguments[0], &middle, 1, &height);
    if (error) return error;
    *(height.real < 0 ? &low : &high) = middle.real;
  }
  return kikori_return(scope, kikori_real(low));
}

kikori_error *kikori_register_natives(const kikori_natives *natives) {
  return kikori_natives_add(natives, "bisect", bisect, NULL, NULL);
}
