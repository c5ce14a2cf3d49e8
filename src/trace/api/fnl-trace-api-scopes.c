/* The public calls about scopes, their arguments and fibers, except for the fast paths of a begin
 * and an end, which are in fnl-trace-thread.c. */

#include "fnl-trace-core.h"
#include "fnl-trace-signature.h"

/* <fenceline/trace.h> has macros with these names. Define real functions too, for callers that use
 * a function pointer, another language or an older header. */
#undef fnl_trace_begin_at
#undef fnl_trace_begin_named
#undef fnl_trace_begin_named_at
#undef fnl_trace_end_at

static uint32_t
get_layer_flag (void)
{
  return fnl_trace_is_fallback () ? FNL_TRACE_SCOPE_OF_LAYER : 0;
}

static __attribute__ ((noinline)) uint32_t
define_site (const FnlTraceSite *site)
{
  uint32_t flags = (site->flags & ~FNL_TRACE_SITE_SIGNATURE_) | get_layer_flag ();
  const char *name = site->name;
  char qualified[512]; /* kept small, since this may run on a fiber's small stack */

  if (site->flags & FNL_TRACE_SITE_SIGNATURE_)
    name = fnl_trace_signature_get_name (name, qualified, sizeof qualified) ? qualified : name;

  return FNL_TRACE_DEFINE (
      FNL_TRACE_KEY_CONTENT, FNL_WIRE_SITE,
      FNL_WIRE_FIELDS_UP_TO (site, line, .id = 0, .flags = flags, .line = site->line),
      FNL_WIRE_STRINGS (name, site->file, site->function));
}

static uint32_t
ensure_site_id (FnlTraceSite *site)
{
  uint32_t id = __atomic_load_n (&site->id_, __ATOMIC_ACQUIRE);

  if (id == 0)
    {
      id = define_site (site);
      __atomic_store_n (&site->id_, id, __ATOMIC_RELEASE);
    }
  return id;
}

/* Returns whether scopes are being recorded. If not, it adds @change (+1 for a begin, -1 for an
 * end) to the thread's count of open scopes, so that the end of a scope that began before a viewer
 * attached is not reported as a mistake. */
static bool
is_scope_recorded (int change)
{
  const FnlTraceCore *core = fnl_trace_core ();

  if (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES))
    return true;

  if (FNL_TRACE_CORE_HAS (core, count_unrecorded))
    core->count_unrecorded (change);
  return false;
}

void
fnl_trace_record_begin (FnlTraceSite *site, uint32_t tag, uint32_t function, int64_t time)
{
  if (is_scope_recorded (+1))
    fnl_trace_core ()->record (
        time, FNL_WIRE_RECORD (FNL_TRACE_RECORD_BEGIN,
                               FNL_WIRE_NUMBERS (ensure_site_id (site), tag, function)));
}

static void
record_named_begin (const char *name, uint32_t flags, uint32_t tag, uint32_t function, int64_t time)
{
  if (is_scope_recorded (+1))
    fnl_trace_core ()->record (
        time, FNL_WIRE_RECORD (FNL_TRACE_RECORD_BEGIN_NAMED,
                               FNL_WIRE_NUMBERS (flags | get_layer_flag (), tag, function),
                               FNL_WIRE_STRINGS (name)));
}

void
fnl_trace_record_end (uint32_t tag, uint64_t origin, int64_t time)
{
  if (is_scope_recorded (-1))
    fnl_trace_core ()->record (
        time, FNL_WIRE_RECORD (FNL_TRACE_RECORD_END, FNL_WIRE_NUMBERS (tag, origin)));
}

void
fnl_trace_record_wait_begin (const char *name)
{
  record_named_begin (name, FNL_TRACE_SCOPE_WAIT, 0, FNL_TRACE_WAIT_FUNCTION, FNL_TRACE_NOW);
}

void
fnl_trace_record_wait_end (void)
{
  fnl_trace_record_end (0, FNL_TRACE_WAIT_FUNCTION, FNL_TRACE_NOW);
}

void
fnl_trace_begin_at (FnlTraceSite *site, int64_t time)
{
  fnl_trace_record_begin (site, 0, 0, time);
}

void
fnl_trace_begin_named_at (const char *name, uint32_t flags, int64_t time)
{
  record_named_begin (name, flags, 0, 0, time);
}

void
fnl_trace_begin_named (const char *name, uint32_t flags)
{
  record_named_begin (name, flags, 0, 0, FNL_TRACE_NOW);
}

void
fnl_trace_begin_named_in_ (const char *name, uint32_t flags, int64_t time, const char *function)
{
  record_named_begin (name, flags, 0, fnl_trace_function_from_name (function), time);
}

void
fnl_trace_enter_named_ (const char *name, uint32_t tag)
{
  record_named_begin (name, 0, tag, 0, FNL_TRACE_NOW);
}

void
fnl_trace_end_at (int64_t time)
{
  fnl_trace_record_end (0, FNL_TRACE_ORIGIN_OF_CALLER (NULL), time);
}

/* An argument needs no time, so it is recorded with the time 0, which saves reading the clock. */
void
fnl_trace_arg_int (const char *key, int64_t value)
{
  FNL_TRACE_EMIT_AT (FNL_TRACE_KIND_SCOPES, 0, FNL_WIRE_ARG_INT,
                     FNL_WIRE_NUMBERS (fnl_wire_from_signed (value)), FNL_WIRE_STRINGS (key));
}

void
fnl_trace_arg_double (const char *key, double value)
{
  FNL_TRACE_EMIT_AT (FNL_TRACE_KIND_SCOPES, 0, FNL_WIRE_ARG_DOUBLE,
                     FNL_WIRE_NUMBERS (fnl_wire_from_double (value)), FNL_WIRE_STRINGS (key));
}

void
fnl_trace_arg_string (const char *key, const char *value)
{
  FNL_TRACE_EMIT_AT (FNL_TRACE_KIND_SCOPES, 0, FNL_WIRE_ARG_STRING, FNL_WIRE_STRINGS (key, value));
}

FnlTraceFiber *
fnl_trace_fiber_new (const char *name)
{
  if (FNL_TRACE_CORE_HAS (fnl_trace_core (), fiber_switch))
    return fnl_trace_core ()->fiber_new (name);

  FNL_TRACE_DEFINE (
      FNL_TRACE_KEY_STRING, FNL_WIRE_PROBLEM,
      FNL_WIRE_FIELDS_UP_TO (problem, is_loss, .count = 1, .is_loss = true),
      FNL_WIRE_STRINGS (
          "no-fibers",
          "The first copy of the trace library in the process is too old for fibers, so their scopes may be wrong."));
  return NULL;
}

void
fnl_trace_fiber_free (FnlTraceFiber *fiber)
{
  if (fiber != NULL)
    fnl_trace_core ()->fiber_free (fiber);
}

FnlTraceFiber *
fnl_trace_fiber_switch (FnlTraceFiber *fiber)
{
  const FnlTraceCore *core = fnl_trace_core ();

  return FNL_TRACE_CORE_HAS (core, fiber_switch) ? core->fiber_switch (fiber) : NULL;
}
