/* The mailbox: shared memory in which the preloaded sampler hands stack copies to Fenceline. All
 * processes of a program share one mailbox, and need no descriptor once it is mapped. It is a
 * memfd, and never on disk. */

#pragma once

#include <stdint.h>

/* The environment variable that leads to the mailbox. Its value is "PATH NAME": the path to open,
 * and the name of the memfd. */
#define FNL_MAILBOX_VARIABLE "FENCELINE_SAMPLER"

enum
{
  FNL_MAILBOX_N_SLOTS = 512,
  FNL_MAILBOX_N_VERSIONS = 256,
  FNL_MAILBOX_N_REGISTERS = 17,
  FNL_MAILBOX_STACK_SIZE = 32 << 10,
};

/* The states of a mailbox slot. Any other value is the id of the thread that is filling it. */
#define FNL_MAILBOX_FREE 0u
#define FNL_MAILBOX_FULL UINT32_MAX

typedef struct
{
  int64_t time; /* on CLOCK_MONOTONIC */
  uint32_t pid;
  uint32_t thread;
  /* Sampling periods of CPU time since the thread's last sample. 0 means that the slot is no
   * sample, and only announces a new process. */
  uint32_t n_periods;
  uint32_t maps_version;
  /* An address in the sampler's code. If the process's memory map lacks it, the process has called
   * exec() since this sample. */
  uint64_t own_address;
  uint64_t registers[FNL_MAILBOX_N_REGISTERS]; /* indexed by DWARF's x86-64 register numbers */
  uint64_t stack_size;
  uint8_t stack[FNL_MAILBOX_STACK_SIZE];
} FnlMailboxSlot;

/* The shared mailbox. All members but `period` and `slots` are accessed atomically. */
typedef struct
{
  int64_t period;       /* the sampling period, in ns of CPU time */
  uint32_t is_closed;   /* the recording has ended */
  uint32_t n_lost;      /* samples that found no free slot */
  uint32_t n_unarmed;   /* threads for which no sampling timer could be created */
  uint32_t n_sandboxed; /* processes that are no longer sampled, since they set up a sandbox */

  /* Counters that a process increments when it may have unmapped code, so that Fenceline reads its
   * memory map again. See fnl_mailbox_get_version(). */
  uint32_t maps_versions[FNL_MAILBOX_N_VERSIONS];

  uint32_t states[FNL_MAILBOX_N_SLOTS];
  FnlMailboxSlot slots[FNL_MAILBOX_N_SLOTS];
} FnlMailbox;

/* The counter in `maps_versions` for the process @pid. Processes that share a counter merely have
 * their maps read more often. */
static inline uint32_t *
fnl_mailbox_get_version (FnlMailbox *self, uint32_t pid)
{
  return &self->maps_versions[pid % FNL_MAILBOX_N_VERSIONS];
}
