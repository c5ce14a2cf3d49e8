/* Stack samples and context switches, which a game sends when it has the privileges for them. */

#include "config.h"

#include "fnl-tracy-trace-private.h"

/* In a live capture, how long the call stack of a thread going to sleep and the matching context
 * switch are kept while waiting for each other. */
#define MATCH_PATIENCE (5 * FNL_SECOND)

typedef struct
{
  FnlTime time;
  FnlStackId stack;
} Sleep;

typedef struct
{
  FnlTime end;
  FnlTime start;
  FnlTime turn_start; /* the start of the time slice that ended when the thread blocked */
} Block;

FNL_DEFINE_ASCENDING (compare_sleeps, Sleep, time)

void
fnl_tracy_set_sampling_period (FnlTracyTrace *self, FnlTime period)
{
  self->sampling_period = period;
}

static gboolean
is_in_kernel (guint64 address)
{
  return address >> 63 != 0;
}

/* Whether @module belongs to the operating system. Tracy gives a module's path, or on Windows its
 * file name in brackets. */
static gboolean
is_system_module (const char *module)
{
  static const char *const prefixes[] = {
    "/usr/lib", "/lib",      "/system/", "/apex/", "/vendor/", "/System/", "[vdso", "[ntdll.",
    "[kernel",  "[ucrtbase", "[msvc",    "[vcrun", "[win32u.", "[user32.", "[d3d",  "[dxgi.",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_ascii_strncasecmp (module, prefixes[i], strlen (prefixes[i])) == 0)
      return TRUE;

  return FALSE;
}

static gboolean
is_known (const char *text)
{
  return text != NULL && *text != '\0' && !g_str_has_prefix (text, "[unknown]")
         && !g_str_equal (text, "???");
}

/* "World::step(float) const" becomes "World::step". */
static char *
dup_without_parameters (const char *function)
{
  const char *end = strrchr (function, ')');
  guint depth = 0;

  if (end == NULL || end[1 + strspn (end + 1, " &constvlaie")] != '\0')
    return g_strdup (function);

  for (; end > function; end--)
    if (*end == ')')
      depth++;
    else if (*end == '(' && --depth == 0)
      return g_strndup (function, end - function);

  return g_strdup (function);
}

static char *
dup_module_name (const char *module)
{
  const char *slash = strrchr (module, '/');
  gsize length = strlen (module);

  if (length > 2 && module[0] == '[' && module[length - 1] == ']')
    return g_strndup (module + 1, length - 2);

  return g_strdup (slash != NULL ? slash + 1 : module);
}

void
fnl_tracy_define_address (FnlTracyTrace *self,
                          guint64 address,
                          const char *module,
                          const FnlTracyFunction *functions,
                          guint n_functions)
{
  g_autofree char *module_name = is_known (module) ? dup_module_name (module) : NULL;
  gboolean is_system = is_in_kernel (address) || (module_name != NULL && is_system_module (module));
  guint64 first = self->locations->len;

  for (guint i = n_functions; i-- > 0;)
    {
      const FnlTracyFunction *function = &functions[i];
      g_autofree char *name = NULL;
      FnlLocationId location;

      /* Tracy gives no base address from which to work out an offset, so all unnamed functions of a
       * module become one, "module+?". */
      if (is_known (function->function))
        name = dup_without_parameters (function->function);
      else if (module_name != NULL && !is_in_kernel (address))
        name = g_strconcat (module_name, "+?", NULL);
      else
        continue;

      location = fnl_builder_intern_location (
          self->builder,
          &(FnlCodeLocation){
              name, module_name, is_known (function->file) ? function->file : NULL, function->line,
              (i + 1 < n_functions ? FNL_CODE_INLINED : 0) | (is_system ? FNL_CODE_SYSTEM : 0) });
      g_array_append_val (self->locations, location);
    }

  if (self->locations->len > first)
    fnl_id_map_insert (&self->addresses, address, first << 32 | (self->locations->len - first));
}

/* Consecutive addresses that have no symbols are collapsed into one stack frame. */
FnlStackId
fnl_tracy_intern_stack (FnlTracyTrace *self, const guint64 *addresses, gsize length)
{
  FnlStackId stack = FNL_ID_NONE;
  FnlCodeFlags last_flags = 0;

  for (gsize i = length; i-- > 0;)
    {
      guint64 run = fnl_id_map_lookup (&self->addresses, addresses[i]);
      FnlCodeFlags flags = run != FNL_ID_MAP_MISSING     ? 0
                           : is_in_kernel (addresses[i]) ? FNL_CODE_KERNEL
                                                         : FNL_CODE_UNKNOWN;

      if (flags == 0)
        for (guint32 inner = 0; inner < (guint32) run; inner++)
          stack = fnl_builder_intern_stack (
              self->builder, stack,
              g_array_index (self->locations, FnlLocationId, (run >> 32) + inner));
      else if (flags != last_flags)
        stack = fnl_builder_intern_stack (
            self->builder, stack,
            fnl_builder_intern_location (self->builder, &(FnlCodeLocation){ .flags = flags }));
      last_flags = flags;
    }

  return stack;
}

/* In some virtual machines samples have no timestamp, so their time falls before the start of the
 * trace. Such samples are skipped. */
void
fnl_tracy_add_sample (FnlTracyThread *thread, FnlTime time, FnlStackId stack, gboolean is_sleep)
{
  FnlTracyTrace *self = thread->trace;

  if (time <= 0 || !fnl_time_is_valid (time))
    fnl_tracy_skip (self, FNL_TRACY_SKIPPED_UNTIMED_SAMPLE, 1);
  else if (!is_sleep)
    fnl_builder_add_sample (self->builder, (FnlMoment){ time, fnl_tracy_thread_get_track (thread) },
                            self->sampling_period, stack);
  else
    {
      if (thread->sleeps == NULL)
        thread->sleeps = g_array_new (FALSE, FALSE, sizeof (Sleep));
      g_array_append_vals (thread->sleeps, &(Sleep){ time, stack }, 1);
    }
}

/* Converts Tracy's code for the state in which a thread left its core. Codes below 100 are Windows
 * thread states, and the rest are Linux's. */
static FnlLeftState
convert_state (guint8 state)
{
  switch (state)
    {
    case FNL_TRACY_STATE_UNKNOWN:
      return FNL_LEFT_UNKNOWN;

    case 1:   /* Windows: Ready */
    case 2:   /* Windows: Running */
    case 3:   /* Windows: Standby */
    case 7:   /* Windows: DeferredReady */
    case 103: /* Linux: runnable */
      return FNL_LEFT_PREEMPTED;

    default:
      return FNL_LEFT_BLOCKED;
    }
}

void
fnl_tracy_add_turn (FnlTracyThread *thread, const FnlTracyTurn *turn, const char *name)
{
  FnlContextSwitch record = {
    .ready = turn->range.start,
    .start = turn->range.start,
    .end = turn->range.end,
    .thread = (guint32) thread->id,
    .core = turn->core,
    .state = convert_state (turn->state),
  };

  /* Find when the thread became ready to run: when it was preempted, or else when it was woken. A
   * wake-up can come before the thread has left its core, so that time is clamped. */
  if (thread->turn_state == FNL_LEFT_PREEMPTED)
    record.ready = MIN (thread->turn_end, record.start);
  else if (turn->woken != FNL_TIME_NONE)
    record.ready = MIN (MAX (turn->woken, thread->turn_end), record.start);
  fnl_builder_add_context_switch (thread->trace->builder, &record, name);

  if (!fnl_time_is_valid (record.start) || !fnl_time_is_valid (record.end))
    return;

  if (thread->turn_state == FNL_LEFT_BLOCKED && record.ready > thread->turn_end
      && (thread->writer != NULL || thread->sleeps != NULL))
    {
      if (thread->blocks == NULL)
        thread->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
      g_array_append_vals (thread->blocks,
                           &(Block){ record.ready, thread->turn_end, thread->turn_start }, 1);
    }

  thread->turn_start = record.start;
  thread->turn_end = record.end;
  thread->turn_state = record.state;
}

/* Pairs each call stack taken as the thread went to sleep with the blocked interval that followed,
 * and adds the pair as a sampled wait. Returns how many entries of `sleeps` were consumed. */
static guint
match_sleeps (FnlTracyThread *self, gboolean is_final)
{
  const GArray *sleeps = self->sleeps;
  FnlTime overdue = g_array_index (sleeps, Sleep, sleeps->len - 1).time - MATCH_PATIENCE;
  guint n_blocks = self->blocks != NULL ? self->blocks->len : 0;
  guint next = 0, done = 0;

  for (; done < sleeps->len; done++)
    {
      const Sleep *sleep = &g_array_index (sleeps, Sleep, done);
      const Block *block;

      while (next < n_blocks && g_array_index (self->blocks, Block, next).end <= sleep->time)
        next++;
      if (next == n_blocks && !is_final && sleep->time > overdue)
        break;

      block = next < n_blocks ? &g_array_index (self->blocks, Block, next) : NULL;
      if (block == NULL || block->turn_start > sleep->time)
        {
          fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_SLEEP_STACK, 1);
          continue;
        }

      fnl_builder_add_sampled_wait (
          self->trace->builder, fnl_tracy_thread_get_track (self),
          &(FnlSampledWait){ block->start, block->end, sleep->stack, FNL_ID_NONE });
      next++;
    }

  if (next > 0)
    g_array_remove_range (self->blocks, 0, next);
  return done;
}

void
fnl_tracy_sleeps_match (FnlTracyThread *self, gboolean is_final)
{
  if (self->sleeps != NULL && self->sleeps->len > 0)
    {
      g_array_sort (self->sleeps, compare_sleeps);
      g_array_remove_range (self->sleeps, 0, match_sleeps (self, is_final));
    }

  if (self->blocks != NULL && self->blocks->len > 0)
    g_array_remove_range (self->blocks, 0,
                          fnl_array_count_before (self->blocks, self->turn_end - MATCH_PATIENCE));
}

void
fnl_tracy_sleeps_hold (FnlTracyThread *self, FnlUsage *usage)
{
  for (guint i = 0; self->sleeps != NULL && i < self->sleeps->len; i++)
    fnl_usage_add (usage, FNL_ID_STACK, g_array_index (self->sleeps, Sleep, i).stack);
}
