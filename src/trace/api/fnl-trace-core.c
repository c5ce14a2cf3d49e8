#include "fnl-trace-core.h"

#include <dlfcn.h>
#include <link.h>

#include "fnl-trace-definitions.h"
#include "fnl-trace-fibers.h"
#include "fnl-trace-frames.h"
#include "fnl-trace-switches.h"
#include "fnl-trace-thread.h"
#include "sender/fnl-trace-sender.h"

#define NOTE_NAME "Fenceline"
#define NOTE_TYPE 1

__attribute__ ((used)) const FnlTraceCore *fnl_trace_chosen_core;

/* Other copies of the library find fnl_trace_chosen_core through this ELF note. A symbol would not
 * be found in a program that exports nothing, and an environment variable would outlive an exec. */
__asm__(".pushsection .note.fenceline, \"a\", %note\n"
        ".balign 4\n"
        ".long 10, 4, 1\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".balign 4\n"
        ".long fnl_trace_chosen_core - .\n"
        ".popsection");

static uint64_t
new_id (void)
{
  static uint64_t last = UINT64_C (1) << 48;

  return __atomic_add_fetch (&last, 1, __ATOMIC_RELAXED);
}

const FnlTraceCore fnl_trace_local_core = {
  .size = sizeof (FnlTraceCore),
  .init = fnl_trace_sender_start,
  .shutdown = fnl_trace_sender_stop,
  .flush = fnl_trace_sender_flush,
  .listen_port = fnl_trace_sender_get_port,
  .watch_kinds = fnl_trace_switches_watch,
  .add_handler = fnl_trace_switches_add_handler,
  .remove_handler = fnl_trace_switches_remove_handler,
  .thread_id = fnl_trace_thread_introduce,
  .record = fnl_trace_thread_record,
  .define = fnl_trace_definitions_add,
  .forget = fnl_trace_definitions_forget,
  .new_id = new_id,
  .frame = fnl_trace_frames_apply,
  .queue_new = fnl_trace_queues_add,
  .queue_is_claimed = fnl_trace_queues_is_claimed,
  .memory_is_claimed = fnl_trace_memory_is_claimed,
  .count_unrecorded = fnl_trace_thread_count_unrecorded,
  .fiber_new = fnl_trace_fibers_add,
  .fiber_free = fnl_trace_fibers_remove,
  .fiber_switch = fnl_trace_fibers_switch,
};

static const FnlTraceCore *
find_core_in_notes (const char *at, size_t size)
{
  const char *end = at + size;

  while (end - at >= (ptrdiff_t) sizeof (ElfW (Nhdr)))
    {
      const ElfW (Nhdr) *note = (const void *) at;
      const char *name = at + sizeof *note;
      size_t name_size = ((size_t) note->n_namesz + 3) & ~(size_t) 3;
      size_t body_size = ((size_t) note->n_descsz + 3) & ~(size_t) 3;

      if (name_size > (size_t) (end - name) || body_size > (size_t) (end - name) - name_size)
        break;

      if (note->n_type == NOTE_TYPE && note->n_namesz == sizeof NOTE_NAME && body_size >= 4
          && memcmp (name, NOTE_NAME, sizeof NOTE_NAME) == 0)
        {
          const int32_t *offset = (const void *) (name + name_size);
          const FnlTraceCore *const *chosen =
              (const void *) ((uintptr_t) offset + (intptr_t) *offset);

          return __atomic_load_n (chosen, __ATOMIC_ACQUIRE);
        }
      at = name + name_size + body_size;
    }
  return NULL;
}

static int
find_core_in_object (struct dl_phdr_info *object, size_t size, void *data)
{
  const FnlTraceCore **core = data;

  for (const ElfW (Phdr) *segment = object->dlpi_phdr;
       *core == NULL && segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
    if (segment->p_type == PT_NOTE)
      *core = find_core_in_notes ((const char *) (object->dlpi_addr + segment->p_vaddr),
                                  segment->p_memsz);
  return *core != NULL;
}

/* Keeps this copy of the library loaded, since its threads and the other copies run its code. */
static void
stay_loaded (void)
{
  Dl_info info;

  if (dladdr (&fnl_trace_local_core, &info))
    dlopen (info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror (); /* dlopen() may fail for the main program; the game must not see that error */
}

/* Decides which copy of the library does the work: one that is loaded already, or else this one.
 * Constructors run one at a time, so two copies cannot both choose themselves. */
__attribute__ ((constructor (101))) static void
choose_core (void)
{
  const FnlTraceCore *core = NULL;

  if (fnl_trace_chosen_core != NULL)
    return;

  dl_iterate_phdr (find_core_in_object, &core);
  if (core == NULL)
    {
      core = &fnl_trace_local_core;
      stay_loaded ();
      fnl_trace_sender_prepare_for_forks ();
    }

  core->watch_kinds (&fnl_trace_active_kinds_, true);
  __atomic_store_n (&fnl_trace_chosen_core, core, __ATOMIC_RELEASE);
}

__attribute__ ((destructor (101))) static void
leave_core (void)
{
  if (fnl_trace_core () == &fnl_trace_local_core)
    fnl_trace_sender_stop_at_exit ();
  else
    fnl_trace_core ()->watch_kinds (&fnl_trace_active_kinds_, false);
}

const FnlTraceCore *
fnl_trace_core (void)
{
  /* A constructor of the game may call the library before choose_core() has run. */
  if (!FNL_TRACE_LIKELY (fnl_trace_chosen_core != NULL))
    choose_core ();
  return fnl_trace_chosen_core;
}
