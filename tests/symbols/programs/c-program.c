/* Builds the kind of stack that its first argument names, and traps in it. Tests find lines by the
 * comments at their ends. */

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "trap.h"

typedef void (*Callback) (void);

static volatile int sink = 1;

static NOT_INLINED void
leaf (void)
{
  TRAP (); /* in leaf */
}

INLINED void
inner_inline (void)
{
  leaf (); /* in inner_inline */
  KEEP_FRAME ();
}

INLINED void
outer_inline (void)
{
  sink++;
  inner_inline (); /* in outer_inline */
}

static NOT_INLINED void
chain (void)
{
  sink++;
  outer_inline (); /* in chain */
}

static NOT_INLINED void
recurse (long depth)
{
  if (depth > 1)
    recurse (depth - 1);
  else
    leaf ();
  KEEP_FRAME ();
}

static void *
run_thread (void *unused)
{
  chain ();

  return NULL;
}

static void
handle_signal (int number)
{
  leaf ();
  _Exit (0);
}

/* Faults at its first byte, where the address before belongs to something else. */
static NOT_INLINED __attribute__ ((naked)) void
fault_at_once (void)
{
  __asm__("ud2");
}

/* alloca() makes a function find its frame through BP. */
static NOT_INLINED void
with_alloca (Callback callback)
{
  char *room = alloca (256 + sink);

  __asm__ volatile("" : : "r"(room) : "memory");
  callback ();
  KEEP_FRAME ();
}

static void
do_nothing (void)
{
}

static NOT_INLINED void
decoy_callee (void)
{
  with_alloca (do_nothing);
  KEEP_FRAME ();
}

static NOT_INLINED void
decoy (void)
{
  char *room = alloca (sink);

  __asm__ volatile("" : : "r"(room) : "memory");
  decoy_callee ();
  KEEP_FRAME ();
}

/* The unused room of with_alloca() still has the frames that decoy() left there. */
static NOT_INLINED void
after_decoy (void)
{
  decoy ();
  with_alloca (leaf);
  KEEP_FRAME ();
}

/* Here the room has the frame of the function's own earlier call. */
static NOT_INLINED void
late_alloca (void)
{
  char *room;

  with_alloca (do_nothing);
  room = alloca (256 + sink);
  __asm__ volatile("" : : "r"(room) : "memory");
  leaf ();
  KEEP_FRAME ();
}

static NOT_INLINED void
run_generated (void)
{
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
  void *page = mmap (NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  memcpy (page, code, sizeof code);
  mprotect (page, 4096, PROT_READ | PROT_EXEC);
  ((void (*) (Callback)) page) (leaf);
  KEEP_FRAME ();
}

static NOT_INLINED void
run_plugins (char **paths)
{
  for (; *paths != NULL; paths++)
    {
      void *plugin = dlopen (*paths, RTLD_NOW);

      ((void (*) (Callback)) dlsym (plugin, "plugin_run")) (leaf);
      dlclose (plugin);
    }
}

static int
compare_numbers (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

/* With both, GCC describes the frame by expressions. */
static NOT_INLINED void
realign (void)
{
  _Alignas(64) char aligned[64];
  char *room = alloca (sink);

  __asm__ volatile("" : : "r"(room), "r"(aligned) : "memory");
  with_alloca (do_nothing);
  KEEP_FRAME ();
}

static void
count_signal (int number)
{
  sink++;
}

/* Goes through stubs, the dynamic linker, the vDSO, a callback and a signal handler. */
static NOT_INLINED void
work (void)
{
  int numbers[] = { 5, 3, 9, 1, 7 };
  struct timespec now;
  char text[64];

  TRAP ();
  qsort (numbers, 5, sizeof numbers[0], compare_numbers);
  clock_gettime (CLOCK_MONOTONIC_COARSE, &now);
  sink += snprintf (text, sizeof text, "%d %f", numbers[0], (double) now.tv_sec);
  realign ();
  signal (SIGUSR1, count_signal);
  raise (SIGUSR1);
  leaf ();
  KEEP_FRAME ();
}

int
main (int argc, char **argv)
{
  const char *kind = argc > 1 ? argv[1] : "";
  pthread_t thread;

  if (strcmp (kind, "chain") == 0)
    chain ();
  else if (strcmp (kind, "recurse") == 0)
    recurse (strtol (argv[2], NULL, 10));
  else if (strcmp (kind, "thread") == 0 && pthread_create (&thread, NULL, run_thread, NULL) == 0)
    pthread_join (thread, NULL);
  else if (strcmp (kind, "signal") == 0 && signal (SIGILL, handle_signal) != SIG_ERR)
    fault_at_once ();
  else if (strcmp (kind, "alloca") == 0)
    with_alloca (leaf);
  else if (strcmp (kind, "decoy") == 0)
    after_decoy ();
  else if (strcmp (kind, "late-alloca") == 0)
    ((volatile Callback){ late_alloca }) ();
  else if (strcmp (kind, "generated") == 0)
    run_generated ();
  else if (strcmp (kind, "plugins") == 0)
    run_plugins (argv + 2);
  else if (strcmp (kind, "work") == 0)
    work ();

  return 0;
}
