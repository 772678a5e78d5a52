// Preloaded into Redis, this adds the milliseconds in the file $CLOCK_OFFSET_FILE to its time of day.
// libfaketime would do the same, but cannot start beside Redis's allocator.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

static const volatile int64_t *offset_ms;

__attribute__((constructor)) static void map_offset(void) {
  int file = open(getenv("CLOCK_OFFSET_FILE"), O_RDONLY);
  offset_ms = mmap(NULL, sizeof *offset_ms, PROT_READ, MAP_SHARED, file, 0);
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  struct timespec real;
  clock_gettime(CLOCK_REALTIME, &real);
  int64_t us = real.tv_sec * 1000000LL + real.tv_nsec / 1000 + (offset_ms ? *offset_ms * 1000 : 0);
  now->tv_sec = us / 1000000;
  now->tv_usec = us % 1000000;
  return 0;
}
