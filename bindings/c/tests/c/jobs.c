// Buffers, jobs and events.
#include "check.h"

static kikori_function *gain, *rms;

static kikori_buffer *filled(float value) {
  kikori_buffer *buffer;
  float samples[] = {value, -value};
  OK(kikori_buffer_new(KIKORI_TYPE_F32, 2, &buffer));
  OK(kikori_buffer_write(buffer, ALL(samples)));
  return buffer;
}

static kikori_event *scale(kikori_buffer *buffer, double factor, kikori_event *after) {
  kikori_value arguments[] = {kikori_real(factor), kikori_in_buffer(buffer)};
  kikori_event *end;
  OK(kikori_submit(gain, ALL(arguments), &buffer, 1, &after, after != NULL, &end));
  return end;
}

static void a_job_waits_for_its_event_and_others_overtake_it(void) {
  kikori_buffer *held = filled(1), *other = filled(5);
  kikori_event *gate = kikori_event_new(), *first = scale(held, 3, gate), *level;
  kikori_value argument = kikori_in_buffer(held), result;
  OK(kikori_submit(rms, &argument, 1, NULL, 0, NULL, 0, &level));

  float samples[2];
  kikori_event_free(scale(other, 2, NULL));
  OK(kikori_buffer_read(other, ALL(samples)));
  CHECK(samples[0] == 10 && samples[1] == -10);
  CHECK(!kikori_event_poll(first, 0) && !kikori_event_poll(level, 0.01));

  kikori_buffer_free(held);
  OK(kikori_event_fire(gate));
  OK(kikori_event_wait(level, &result, 1));
  CHECK(result.real == 3 && kikori_event_poll(first, 0));
  FAILS(kikori_event_fire(gate), "already");
  FAILS(kikori_event_fire(first), "a job's");
  FAILS(kikori_event_wait(first, &result, 1), "there are 0 results");
  kikori_event_free(gate);
  kikori_event_free(first);
  kikori_event_free(level);
  kikori_buffer_free(other);
}

static void pass_on(const kikori_error *error, void *event) {
  OK(error ? kikori_event_fail(event, kikori_error_message(error)) : kikori_event_fire(event));
}

static void failures_reach_dependants_and_callbacks(void) {
  kikori_buffer *buffer = filled(1);
  kikori_event *gate = kikori_event_new(), *told = kikori_event_new();
  kikori_event *job = scale(buffer, 2, gate);
  OK(kikori_event_then(job, pass_on, told));
  OK(kikori_event_fail(gate, "the microphone is unplugged"));
  FAILS(kikori_event_wait(told, NULL, 0), "the microphone is unplugged");
  float samples[2];
  FAILS(kikori_buffer_read(buffer, ALL(samples)), "the microphone is unplugged");
  kikori_event_free(gate);
  kikori_event_free(job);
  kikori_event_free(told);
  kikori_buffer_free(buffer);
}

static void an_event_that_is_freed_leaves_nothing_waiting(void) {
  kikori_buffer *buffer = filled(1);
  kikori_event *gate = kikori_event_new(), *job = scale(buffer, 2, gate);
  kikori_event_free(gate);
  FAILS(kikori_event_wait(job, NULL, 0), "without being fired");
  kikori_event_free(job);
  kikori_buffer_free(buffer);
}

static void wrong_jobs_are_errors(void) {
  kikori_buffer *buffer = filled(1), *huge;
  float samples[3] = {0};
  kikori_value argument = F32(samples);
  kikori_event *end;
  FAILS(kikori_submit(rms, &argument, 1, NULL, 0, NULL, 0, &end), "must be a buffer");
  argument = kikori_in_buffer(NULL);
  FAILS(kikori_submit(rms, &argument, 1, NULL, 0, NULL, 0, &end), "null pointer");
  FAILS(kikori_buffer_read(buffer, ALL(samples)), "has 2 elements, not 3");
  FAILS(kikori_buffer_write(buffer, samples, 1), "has 2 elements, not 1");
  FAILS(kikori_buffer_new(KIKORI_TYPE_F32, (size_t)-1, &huge), "cannot have");
  kikori_buffer_free(buffer);
}

int main(void) {
  kikori_module *audio = load("examples/Audio.hs", NULL);
  gain = take(audio, "gain"), rms = take(audio, "rms");
  kikori_module_free(audio);
  a_job_waits_for_its_event_and_others_overtake_it();
  failures_reach_dependants_and_callbacks();
  an_event_that_is_freed_leaves_nothing_waiting();
  wrong_jobs_are_errors();
  kikori_function_free(gain);
  kikori_function_free(rms);
}
