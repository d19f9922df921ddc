// Preloaded, this makes the machine look like a container or an NFS client, by their manual pages.
//
// STAND_IN_ROOT       files of /proc that exist below this folder are read from there
// STAND_IN_THREADS    a file that gets a byte for each thread that is started
// STAND_IN_LOCKS      makes every file system NFS: "server", "local" (the option nolock), or the
//                     errno that locking fails with
// STAND_IN_HOST       this client's number, for local locks
// STAND_IN_TWINS      every process has one number and sees one instant, as on a farm they may
// STAND_IN_HOURS      moves the clock on
// STAND_IN_NO_RENAME  the first rename to a name with this ending fails
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int number(const char* name) { return getenv(name) ? atoi(getenv(name)) : 0; }

static int failure(int code) {
  errno = code;
  return -1;
}

FILE* fopen64(const char* path, const char* mode) {
  char moved[PATH_MAX];
  if (getenv("STAND_IN_ROOT") && strncmp(path, "/proc/", 6) == 0) {
    snprintf(moved, sizeof moved, "%s%s", getenv("STAND_IN_ROOT"), path);
    if (access(moved, F_OK) == 0) path = moved;
  }
  return REAL(fopen64)(path, mode);
}

FILE* fopen(const char* path, const char* mode) { return fopen64(path, mode); }

int pthread_create(pthread_t* thread, const pthread_attr_t* how, void* (*run)(void*), void* with) {
  FILE* log = getenv("STAND_IN_THREADS") ? fopen(getenv("STAND_IN_THREADS"), "a") : NULL;
  if (log) {
    fputc('.', log);
    fclose(log);
  }
  return REAL(pthread_create)(thread, how, run, with);
}

// open(2): NFS has no O_TMPFILE.
int open(const char* path, int flags, ...) {
  const int is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  if (getenv("STAND_IN_LOCKS") && is_nameless) return failure(EOPNOTSUPP);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return REAL(open)(path, flags, mode);
}

// flock(2): NFS emulates it with fcntl's locks on the whole file. These are the real thing, so they
// need a descriptor that is open for writing or for reading, belong to the process, and go with any
// close. nfs(5): with nolock they exclude only the same client, so each client locks its own byte.
int flock(int file, int operation) {
  const char* locks = getenv("STAND_IN_LOCKS");
  if (!locks) return REAL(flock)(file, operation);
  if (atoi(locks)) return failure(atoi(locks));
  const int is_local = strcmp(locks, "local") == 0;
  struct flock lock = {
      .l_type = operation & LOCK_EX ? F_WRLCK : (operation & LOCK_SH ? F_RDLCK : F_UNLCK),
      .l_whence = SEEK_SET,
      .l_start = is_local ? number("STAND_IN_HOST") : 0,
      .l_len = is_local};
  if (fcntl(file, operation & LOCK_NB ? F_SETLK : F_SETLKW, &lock) == 0) return 0;
  return failure(errno == EACCES ? EWOULDBLOCK : errno);
}

// rename(2): NFS supports none of its flags.
int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  static int has_failed;
  const char* ending = getenv("STAND_IN_NO_RENAME");
  if (getenv("STAND_IN_LOCKS") && flags != 0) return failure(EINVAL);
  if (ending && strlen(to) >= strlen(ending) && !strcmp(strchr(to, 0) - strlen(ending), ending) &&
      !has_failed++) {
    return failure(EIO);
  }
  return REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) { return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0); }

pid_t getpid(void) { return getenv("STAND_IN_TWINS") ? 1 : REAL(getpid)(); }

// AddressSanitizer reads the clock within malloc and free, where dlsym must not be called.
int clock_gettime(clockid_t clock, struct timespec* now) {
  const int result = (int)syscall(SYS_clock_gettime, clock, now);
  if (clock != CLOCK_REALTIME) return result;
  if (getenv("STAND_IN_TWINS")) *now = (struct timespec){number("STAND_IN_TWINS"), 0};
  now->tv_sec += number("STAND_IN_HOURS") * 3600;
  return result;
}

time_t time(time_t* into) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (into) *into = now.tv_sec;
  return now.tv_sec;
}
