// The guest's workload. Its arguments are steps, done in order:
//   anon MIB RATE     touch private memory, at RATE MiB/s, or at full speed for 0
//   shm MIB           touch shared memory
//   lazy MIB          touch private memory, then hand it back with MADV_FREE
//   reuse MIB         the same, but write to it again; 10 MiB at a time, at about 30 MiB/s
//   lock FILE MIB     lock a file in memory, at about 20 MiB/s
//   tables MIB        build page tables, with next to no memory of its own
//   write FILE MIB    write a file, and sync it
//   dirty FILE MIB    write a file, and leave it dirty
//   read FILE         read a file through
//   unlink FILE       remove a file, and so its cache
//   track FILE        from now on, keep the MiB of private memory touched so far in FILE
//   stamp FILE        write the time to FILE
//   freed STAMP STAT FILE  once STAMP exists, wait until the memory.stat STAT shows no private memory, and write the milliseconds since the stamp to FILE
//   mark              start the stopwatch, and the count of bytes read from disk
//   report FILE       write the milliseconds and the bytes since the mark to FILE
//   await FILE        wait until FILE exists
//   within S FILE     the same, but end successfully if that takes S seconds
//   curve LIST FILE MIB  hold each of the MiB in LIST for a second, and use it all; once FILE exists, hold MIB for 30 s and end
//   ceiling MIB       wait until the limit of its own cgroup (v2) is a number above MIB
//   sleep SECONDS
//   name TEXT         set the process name
//   child             leave a sleeping child behind
//   threads COUNT     start threads that sleep
//   repeat            from here on, do the remaining steps over and over
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20, PAGE = 4096 };

static char block[MIB / 4];
static int tracker = -1;
static long touched_mib;

static void fail(const char *what) {
  perror(what);
  exit(1);
}

static char *map(long bytes, int flags) {
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail("mmap");
  return memory;
}

static char *touch(long bytes, int sharing) {
  char *memory = map(bytes, sharing);
  for (long at = 0; at < bytes; at += PAGE) memory[at] = 1;
  return memory;
}

static void grow(long mib, long rate) {
  for (; mib > 0; mib--) {
    touch(MIB, MAP_PRIVATE);
    char text[24];
    int length = sprintf(text, "%ld\n", ++touched_mib);
    if (tracker >= 0 && pwrite(tracker, text, length, 0) != length) fail("track");
    if (rate) usleep(1000000 / rate);
  }
}

static void follow(char *list, const char *signal, long full_mib) {
  char *memory = map(full_mib * MIB, MAP_PRIVATE);
  madvise(memory, full_mib * MIB, MADV_NOHUGEPAGE);
  for (int full_seconds = 0; (*list || full_seconds) && full_seconds < 30; sleep(1)) {
    long mib = full_mib;
    if (access(signal, F_OK)) mib = strtol(list + (*list == ','), &list, 10);
    else full_seconds++;
    if (mib > full_mib) mib = full_mib;
    for (long at = 0; at < mib * MIB; at += PAGE) memory[at] = 1;
    madvise(memory + mib * MIB, (full_mib - mib) * MIB, MADV_DONTNEED);
  }
}

static void reuse(long mib) {
  for (long bytes = 10 * MIB; mib > 0; mib -= 10) {
    volatile char *memory = touch(bytes, MAP_PRIVATE);
    if (madvise((char *)memory, bytes, MADV_FREE)) fail("madvise");
    for (long at = 0; at < bytes; at += PAGE) memory[at] = 2;
    usleep(300000);
  }
}

// Linux 7 caches a file in pieces of up to 2 MiB, and leaves one that is locked by halves on the cache's lists until reclaim.
static void lock_file(const char *path, long mib) {
  int file = open(path, O_CREAT | O_RDWR, 0644);
  if (file < 0 || ftruncate(file, mib * MIB)) fail(path);
  char *pages = mmap(NULL, mib * MIB, PROT_READ, MAP_SHARED, file, 0);
  if (pages == MAP_FAILED) fail("mmap");
  for (char *end = pages + mib * MIB; pages < end; pages += 2 * MIB) {
    if (mlock(pages, 2 * MIB)) fail("mlock");
    usleep(100000);
  }
}

// Reading maps the shared zero page, so each 2 MiB of address space costs one page table and nothing else.
static void build_tables(long mib) {
  long bytes = mib * (MIB / PAGE) * 2 * MIB;
  volatile char *memory = map(bytes, MAP_PRIVATE | MAP_NORESERVE);
  madvise((char *)memory, bytes, MADV_NOHUGEPAGE);
  for (long at = 0; at < bytes; at += 2 * MIB) (void)memory[at];
}

static void write_file(const char *path, long mib, int sync) {
  int file = open(path, O_CREAT | O_WRONLY, 0644);
  for (long left = mib * MIB; left > 0; left -= sizeof block)
    if (write(file, block, sizeof block) != sizeof block) fail(path);
  if (sync) fsync(file);
  close(file);
}

static void read_file(const char *path) {
  int file = open(path, O_RDONLY);
  if (file < 0) fail(path);
  while (read(file, block, sizeof block) > 0) {}
  close(file);
}

static void await_ceiling(long mib) {
  char own[512], path[600];
  for (long bytes = 0; bytes <= mib * MIB; usleep(20000)) {
    FILE *file = fopen("/proc/self/cgroup", "r");
    if (!file || fscanf(file, "0::%511s", own) != 1) fail("cgroup");
    fclose(file);
    sprintf(path, "/sys/fs/cgroup%s/memory.max", own);
    if (!(file = fopen(path, "r"))) fail(path);
    if (fscanf(file, "%ld", &bytes) != 1) bytes = 0;
    fclose(file);
  }
}

static void *rest(void *unused) {
  for (;;) pause();
  return unused;
}

static void start_threads(long count) {
  pthread_t thread;
  for (; count > 0; count--)
    if (pthread_create(&thread, NULL, rest, NULL)) fail("threads");
}

static long now_millis(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static long bytes_read(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_inblock * 512;
}

static long number_after(const char *path, const char *format) {
  long number = -1;
  FILE *file = fopen(path, "r");
  if (file && fscanf(file, format, &number) != 1) number = -1;
  if (file) fclose(file);
  return number;
}

static void write_number(const char *path, long number) {
  int file = open(path, O_CREAT | O_WRONLY | O_TRUNC, 0644);
  dprintf(file, "%ld\n", number);
  close(file);
}

static void await_freed(const char *stamp, const char *stat, const char *path) {
  while (number_after(stamp, "%ld") < 0) usleep(50000);
  while (number_after(stat, "anon %ld") > 8 * MIB) usleep(20000);
  write_number(path, now_millis() - number_after(stamp, "%ld"));
}

static void await_within(int seconds, const char *path) {
  for (time_t end = time(NULL) + seconds; access(path, F_OK); sleep(1))
    if (time(NULL) >= end) exit(0);
}

int main(int count, char **words) {
  long marked_millis = 0, marked_bytes = 0;
  int repeat_from = 0;
  for (int at = 1; at < count || (at = repeat_from);) {
    const char *step = words[at++];
#define STEP(name, arguments) (!strcmp(step, name) && at + (arguments) <= count && (at += (arguments)))
#define ARGUMENT(back) words[at - (back)]
    if (STEP("anon", 2)) grow(atol(ARGUMENT(2)), atol(ARGUMENT(1)));
    else if (STEP("shm", 1)) touch(atol(ARGUMENT(1)) * MIB, MAP_SHARED);
    else if (STEP("lazy", 1)) madvise(touch(atol(ARGUMENT(1)) * MIB, MAP_PRIVATE), atol(ARGUMENT(1)) * MIB, MADV_FREE);
    else if (STEP("reuse", 1)) reuse(atol(ARGUMENT(1)));
    else if (STEP("lock", 2)) lock_file(ARGUMENT(2), atol(ARGUMENT(1)));
    else if (STEP("tables", 1)) build_tables(atol(ARGUMENT(1)));
    else if (STEP("write", 2)) write_file(ARGUMENT(2), atol(ARGUMENT(1)), 1);
    else if (STEP("dirty", 2)) write_file(ARGUMENT(2), atol(ARGUMENT(1)), 0);
    else if (STEP("read", 1)) read_file(ARGUMENT(1));
    else if (STEP("unlink", 1)) unlink(ARGUMENT(1));
    else if (STEP("track", 1)) tracker = open(ARGUMENT(1), O_CREAT | O_WRONLY, 0644);
    else if (STEP("await", 1)) while (access(ARGUMENT(1), F_OK)) usleep(100000);
    else if (STEP("within", 2)) await_within(atoi(ARGUMENT(2)), ARGUMENT(1));
    else if (STEP("curve", 3)) follow(ARGUMENT(3), ARGUMENT(2), atol(ARGUMENT(1)));
    else if (STEP("ceiling", 1)) await_ceiling(atol(ARGUMENT(1)));
    else if (STEP("sleep", 1)) sleep(atoi(ARGUMENT(1)));
    else if (STEP("name", 1)) prctl(PR_SET_NAME, ARGUMENT(1));
    else if (STEP("threads", 1)) start_threads(atol(ARGUMENT(1)));
    else if (STEP("repeat", 0)) repeat_from = at;
    else if (STEP("child", 0)) while (!fork()) pause();
    else if (STEP("stamp", 1)) write_number(ARGUMENT(1), now_millis());
    else if (STEP("freed", 3)) await_freed(ARGUMENT(3), ARGUMENT(2), ARGUMENT(1));
    else if (STEP("mark", 0)) marked_millis = now_millis(), marked_bytes = bytes_read();
    else if (STEP("report", 1)) {
      int file = open(ARGUMENT(1), O_CREAT | O_WRONLY | O_TRUNC, 0644);
      dprintf(file, "%ld %ld\n", now_millis() - marked_millis, bytes_read() - marked_bytes);
      close(file);
    } else {
      fprintf(stderr, "job: bad step '%s'\n", step);
      return 2;
    }
  }
  return 0;
}
