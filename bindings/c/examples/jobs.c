// A job that waits for an event of the host's. Give it the path of Audio.hs.
#include <kikori.h>
#include <stdio.h>
#include <stdlib.h>

static void check(kikori_error *error) {
  if (!error) return;
  fprintf(stderr, "%s\n", kikori_error_message(error));
  exit(1);
}

int main(int argc, char **argv) {
  kikori_module *audio;
  kikori_function *gain;
  check(kikori_module_load(argc > 1 ? argv[1] : "Audio.hs", NULL, &audio));
  check(kikori_module_function(audio, "gain", &gain));

  float samples[] = {1, -2};
  kikori_buffer *sound;
  check(kikori_buffer_new(KIKORI_TYPE_F32, 2, &sound));
  check(kikori_buffer_write(sound, samples, 2));

  kikori_event *gate = kikori_event_new(), *done;
  kikori_value arguments[] = {kikori_real(0.5), kikori_in_buffer(sound)};
  check(kikori_submit(gain, arguments, 2, &sound, 1, &gate, 1, &done));  // returns at once
  check(kikori_event_fire(gate));
  check(kikori_buffer_read(sound, samples, 2));  // waits for the job

  kikori_event_free(done);
  kikori_event_free(gate);
  kikori_buffer_free(sound);
  kikori_function_free(gain);
  kikori_module_free(audio);
  return samples[0] == 0.5f && samples[1] == -1 ? 0 : 1;
}
