#include "config.h"

#include "fnl-perf-rings.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define STACK_SIZE (32 << 10)

/* One page fault in this many is sampled. With 4 KiB pages, that is about one a millisecond in a
 * program that does nothing but fault. */
#define FAULTS_PER_SAMPLE 512

/* Ring buffers are locked memory, of which a user may be allowed little, so they start at this size
 * and are halved until mapping them succeeds. */
#define MAX_RING_SIZE (4 << 20)
#define MIN_RING_SIZE (128 << 10)
#define MAX_TOTAL_SIZE (64 << 20)

/* A sample has these registers of x86-64, in this order: all but the flags and the segments. */
#define REGISTER_MASK 0xff01ff
static const FnlRegister sampled_registers[] = {
  FNL_REGISTER_AX,  FNL_REGISTER_BX,  FNL_REGISTER_CX,  FNL_REGISTER_DX,  FNL_REGISTER_SI,
  FNL_REGISTER_DI,  FNL_REGISTER_BP,  FNL_REGISTER_SP,  FNL_REGISTER_IP,  FNL_REGISTER_R8,
  FNL_REGISTER_R9,  FNL_REGISTER_R10, FNL_REGISTER_R11, FNL_REGISTER_R12, FNL_REGISTER_R13,
  FNL_REGISTER_R14, FNL_REGISTER_R15,
};

/* The process, thread and time of a record. A sample starts with them, and any other record ends
 * with them. */
typedef struct
{
  guint32 pid;
  guint32 thread;
  guint64 time;
} Stamp;

typedef struct
{
  int fd; /* a disabled event that only owns the ring buffer; -1 if the core is offline */
  struct perf_event_mmap_page *page; /* the mapping of the ring buffer, or NULL */
  guint64 head;
  guint64 tail;
} Ring;

struct _FnlPerfRings
{
  struct perf_event_attr clock;
  struct perf_event_attr faults;
  Ring *rings;
  guint n_cores;
  gsize ring_size;
  gsize page_size; /* the size of the header page that precedes each ring's data */
  GArray *fds;     /* the descriptors (int) of the sampling events */
  guint8 *scratch; /* for a record that wraps around the end of its ring */
};

static int
open_event (const struct perf_event_attr *attributes, guint32 thread, int core)
{
  return syscall (SYS_perf_event_open, attributes, thread, core, -1, PERF_FLAG_FD_CLOEXEC);
}

static gboolean
fail (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
  return FALSE;
}

static struct perf_event_attr
get_idle_attributes (void)
{
  return (struct perf_event_attr){
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof (struct perf_event_attr),
    .config = PERF_COUNT_SW_TASK_CLOCK,
    .disabled = 1,
    .exclude_kernel = 1,
    .exclude_hv = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,

    /* The rings are polled and nobody sleeps on them, so a high watermark spares the kernel most
     * wake-ups. */
    .watermark = 1,
    .wakeup_watermark = MAX_RING_SIZE,
  };
}

static struct perf_event_attr
get_sampling_attributes (enum perf_sw_ids event, guint64 period)
{
  struct perf_event_attr attributes = get_idle_attributes ();

  attributes.config = event;
  attributes.sample_period = period;
  attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
#ifdef __x86_64__
  attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = REGISTER_MASK;
  attributes.sample_stack_user = STACK_SIZE;
#endif
  attributes.inherit = attributes.sample_id_all = 1;
  return attributes;
}

static void
unmap_rings (FnlPerfRings *self)
{
  for (guint i = 0; i < self->n_cores; i++)
    if (self->rings[i].page != NULL)
      munmap (g_steal_pointer (&self->rings[i].page), self->page_size + self->ring_size);
}

static gboolean
map_rings (FnlPerfRings *self)
{
  for (guint i = 0; i < self->n_cores; i++)
    if (self->rings[i].fd >= 0)
      {
        gpointer page = mmap (NULL, self->page_size + self->ring_size, PROT_READ | PROT_WRITE,
                              MAP_SHARED, self->rings[i].fd, 0);

        if (page == MAP_FAILED)
          return FALSE;
        self->rings[i].page = page;
      }

  return TRUE;
}

FnlPerfRings *
fnl_perf_rings_new (FnlTime period, GError **error)
{
  g_autoptr (FnlPerfRings) self = g_new0 (FnlPerfRings, 1);
  struct perf_event_attr idle = get_idle_attributes ();
  guint n_cores = sysconf (_SC_NPROCESSORS_CONF);

  self->faults = get_sampling_attributes (PERF_COUNT_SW_PAGE_FAULTS, FAULTS_PER_SAMPLE);
  self->clock = get_sampling_attributes (PERF_COUNT_SW_TASK_CLOCK, period);
  self->clock.mmap = self->clock.mmap2 = self->clock.build_id = 1;
  self->clock.comm = self->clock.comm_exec = self->clock.task = self->clock.context_switch = 1;

  self->page_size = getpagesize ();
  self->rings = g_new0 (Ring, n_cores);
  self->fds = g_array_new (FALSE, FALSE, sizeof (int));
  self->scratch = g_malloc (G_MAXUINT16);

  for (; self->n_cores < n_cores; self->n_cores++)
    if ((self->rings[self->n_cores].fd = open_event (&idle, 0, self->n_cores)) < 0
        && errno != ENODEV)
      return fail (error), NULL;

  for (self->ring_size = MAX_RING_SIZE;
       self->ring_size * n_cores > MAX_TOTAL_SIZE && self->ring_size > 4 * MIN_RING_SIZE;)
    self->ring_size /= 2;

  for (; !map_rings (self); self->ring_size /= 2)
    {
      if (self->ring_size == MIN_RING_SIZE)
        return fail (error), NULL;
      unmap_rings (self);
    }

  return g_steal_pointer (&self);
}

static void
close_events (FnlPerfRings *self, guint first)
{
  for (guint i = first; i < self->fds->len; i++)
    close (g_array_index (self->fds, int, i));
  g_array_set_size (self->fds, first);
}

void
fnl_perf_rings_free (FnlPerfRings *self)
{
  close_events (self, 0);
  unmap_rings (self);
  for (guint i = 0; i < self->n_cores; i++)
    if (self->rings[i].fd >= 0)
      close (self->rings[i].fd);

  g_array_unref (self->fds);
  g_free (self->rings);
  g_free (self->scratch);
  g_free (self);
}

guint
fnl_perf_rings_get_n_cores (const FnlPerfRings *self)
{
  return self->n_cores;
}

static gboolean
follow_on_core (FnlPerfRings *self, struct perf_event_attr *attributes, guint32 thread, guint core)
{
  int fd = open_event (attributes, thread, core);

  /* Linux before 5.12 rejects the `build_id` flag, so try again without it. */
  if (fd < 0 && errno == EINVAL && attributes->build_id)
    {
      attributes->build_id = 0;
      fd = open_event (attributes, thread, core);
    }
  if (fd < 0)
    return FALSE;

  g_array_append_val (self->fds, fd);
  return ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, self->rings[core].fd) == 0;
}

gboolean
fnl_perf_rings_follow (FnlPerfRings *self, guint32 thread, gboolean from_exec, GError **error)
{
  guint first = self->fds->len;

  self->clock.disabled = self->clock.enable_on_exec = from_exec;
  self->faults.disabled = self->faults.enable_on_exec = from_exec;
  for (guint core = 0; core < self->n_cores; core++)
    if (self->rings[core].page != NULL
        && !(follow_on_core (self, &self->clock, thread, core)
             && follow_on_core (self, &self->faults, thread, core)))
      {
        fail (error);
        close_events (self, first);
        return FALSE;
      }

  return TRUE;
}

/* When it switches between two threads whose events are unchanged inherited copies, the kernel
 * swaps the two sets instead of stopping one and starting the other. Opening any event on a thread
 * turns that optimisation off for good, so this opens a dummy and closes it again. */
gboolean
fnl_perf_separate_timers (guint32 thread)
{
  struct perf_event_attr idle = get_idle_attributes ();
  int fd = open_event (&idle, thread, -1);

  return fd >= 0 && close (fd) == 0;
}

/* The 8-byte word at @position of @ring. Records are 8-byte aligned, so it never wraps around. */
static gconstpointer
get_word (const FnlPerfRings *self, const Ring *ring, guint64 position)
{
  return (const guint8 *) ring->page + self->page_size + (position & (self->ring_size - 1));
}

static gsize
get_stamp_offset (const struct perf_event_header *header)
{
  return header->type == PERF_RECORD_SAMPLE ? sizeof *header : header->size - sizeof (Stamp);
}

static FnlTime
peek_time (const FnlPerfRings *self, const Ring *ring)
{
  gsize offset;

  if (ring->page == NULL || ring->tail >= ring->head)
    return G_MAXINT64;

  offset = get_stamp_offset (get_word (self, ring, ring->tail)) + offsetof (Stamp, time);
  return *(const FnlTime *) get_word (self, ring, ring->tail + offset);
}

static void
pass_record (FnlPerfRings *self, guint core, FnlPerfRecordFunc func, gpointer data)
{
  Ring *ring = &self->rings[core];
  const struct perf_event_header *header = get_word (self, ring, ring->tail);
  gsize room = self->ring_size - (ring->tail & (self->ring_size - 1));
  const Stamp *stamp;

  if (header->size > room)
    {
      memcpy (self->scratch + room, get_word (self, ring, 0), header->size - room);
      header = memcpy (self->scratch, header, room);
    }

  stamp = (gconstpointer) ((const guint8 *) header + get_stamp_offset (header));
  func (&(FnlPerfRecord){ header, stamp->pid, stamp->thread, stamp->time, core }, data);

  ring->tail += header->size;
  __atomic_store_n (&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

/* Merges the rings in order of time, up to @now. If a record is older than @now, the records that
 * it depends on are in their rings already, even on other cores. So a sample never comes before the
 * mapping of its code. */
void
fnl_perf_rings_drain (FnlPerfRings *self, FnlTime now, FnlPerfRecordFunc func, gpointer data)
{
  for (guint i = 0; i < self->n_cores; i++)
    if (self->rings[i].page != NULL)
      self->rings[i].head = __atomic_load_n (&self->rings[i].page->data_head, __ATOMIC_ACQUIRE);

  while (TRUE)
    {
      FnlTime earliest = G_MAXINT64;
      guint core = 0;

      for (guint i = 0; i < self->n_cores; i++)
        {
          FnlTime time = peek_time (self, &self->rings[i]);

          core = time < earliest ? i : core;
          earliest = MIN (earliest, time);
        }

      if (earliest > now)
        return;
      pass_record (self, core, func, data);
    }
}

static const guint64 *
get_fault_address (const FnlPerfRecord *record)
{
  return (gconstpointer) ((const Stamp *) (record->header + 1) + 1);
}

gboolean
fnl_perf_record_is_fault (const FnlPerfRecord *record)
{
  return *get_fault_address (record) != 0;
}

/* After the fault address, a sample has the ABI (32-bit or 64-bit), the registers, the size of the
 * stack copy, the copy itself, and how many bytes of it are valid. */
void
fnl_perf_record_get_stack (const FnlPerfRecord *record, FnlStackCopy *copy)
{
  const guint64 *at = get_fault_address (record) + 1;
  guint64 size;

  *copy = (FnlStackCopy){ 0 };
  if ((const guint8 *) at == (const guint8 *) record->header + record->header->size
      || *at == PERF_SAMPLE_REGS_ABI_NONE)
    return;

  copy->is_32_bit = *at++ == PERF_SAMPLE_REGS_ABI_32;
  for (gsize i = 0; i < G_N_ELEMENTS (sampled_registers); i++)
    fnl_registers_set (&copy->registers, sampled_registers[i], *at++);

  size = *at++;
  copy->stack = (const guint8 *) at;
  copy->stack_size = size > 0 ? MIN (at[size / sizeof *at], size) : 0;
}
