// A pipeline of peer.c as a command on raw files: command LIBRARY NAME ARGUMENT...
// An argument is a number, `<SIZE:FILE` for an input of elements of that size, or `>BYTES:FILE`.
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int main(int count, char **words) {
  double scalars[16], results[2], *scalar = scalars;
  ptrdiff_t lengths[16], longest = 0, array = 0;
  void *arrays[16];
  FILE *outputs[16] = {0};
  for (int k = 3; k < count; k++) {
    char *path = strchr(words[k], ':');
    if (!path++) {
      *scalar++ = atof(words[k]);
    } else if (words[k][0] == '<') {
      struct stat file;
      if (stat(path, &file)) return 1;
      arrays[array] = malloc(file.st_size);
      lengths[array] = fread(arrays[array], atoi(words[k] + 1), file.st_size / atoi(words[k] + 1), fopen(path, "rb"));
      if (lengths[array++] > longest) longest = lengths[array - 1];
    } else {
      lengths[array] = atol(words[k] + 1), outputs[array] = fopen(path, "wb");
      arrays[array] = malloc(lengths[array] + 8 * longest), array++;
    }
  }
  arrays[array] = results;
  void (*pipeline)(const double *, const ptrdiff_t *, void *const *) = dlsym(dlopen(words[1], RTLD_LAZY), words[2]);
  pipeline(scalars, lengths, arrays);
  for (int k = 0; k < array; k++)
    if (outputs[k] && (fwrite(arrays[k], 1, lengths[k], outputs[k]) < (size_t)lengths[k] || fclose(outputs[k]))) return 1;
}
