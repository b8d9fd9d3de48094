// A C library in Unbar's process. For each letter on standard input it uses or abuses malloc, and
// then writes a line to standard error.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *blocks[8];

static void *aligned(void *block, size_t alignment) {
  assert(block && (uintptr_t)block % alignment == 0);
  return memset(block, 1, malloc_usable_size(block));
}

// Eight blocks, of 1,234,567 bytes in all.
static void allocate_in_every_way(void) {
  char *zeros = calloc(100, 2000);
  assert(zeros[0] == 0 && zeros[199999] == 0);
  blocks[0] = aligned(zeros, 16);
  blocks[1] = aligned(malloc(1000000), 16);
  char *grown = realloc(strdup("kept"), 30000);
  assert(strcmp(grown, "kept") == 0);
  blocks[2] = aligned(grown, 16);
  blocks[3] = aligned(reallocarray(memalign(256, 1), 4, 1000), 16);
  blocks[4] = aligned(aligned_alloc(64, 448), 64);
  assert(posix_memalign(&blocks[5], 1 << 16, 52) == 0);
  aligned(blocks[5], 1 << 16);
  blocks[6] = aligned(valloc(60), sysconf(_SC_PAGESIZE));
  blocks[7] = aligned(memalign(32, 7), 32);
  free(aligned(pvalloc(1), sysconf(_SC_PAGESIZE)));

  volatile size_t huge = SIZE_MAX;
  assert(!malloc(huge) && errno == ENOMEM && !calloc(huge / 2 + 2, 2) && !realloc(blocks[1], huge));
  assert(posix_memalign(&blocks[0], 24, 1) == EINVAL);
}

static void misuse(char how) {
  char *volatile block = malloc(77);
  if (how == 'o') block[77] = 0;
  if (how == 'u') block[-1] = 0;
  if (how == 'd') free(block);
  free(block);
}

static void *obey(void *unused) {
  char order;
  while (read(STDIN_FILENO, &order, 1) == 1) {
    if (order == 'a') allocate_in_every_way();
    else if (order == 'f') for (int i = 0; i < 8; i++) free(blocks[i]);
    else misuse(order);
    write(STDERR_FILENO, "done\n", 5);
  }
  return unused;
}

__attribute__((constructor)) static void start(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, obey, NULL);
}
