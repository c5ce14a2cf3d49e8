/* The public calls about frame stats. */

#include "fnl-trace-core.h"

#define EMIT(...) FNL_TRACE_EMIT (FNL_TRACE_KIND_FRAME_STATS, __VA_ARGS__)

FnlTraceStatCategory
fnl_trace_stat_category_new (const char *name)
{
  return FNL_TRACE_DEFINE (FNL_TRACE_KEY_CONTENT, FNL_WIRE_STAT_CATEGORY, FNL_WIRE_NUMBERS (0),
                           FNL_WIRE_STRINGS (name));
}

FnlTraceStat
fnl_trace_stat_new (FnlTraceStatCategory category, const char *name)
{
  return FNL_TRACE_DEFINE (FNL_TRACE_KEY_CONTENT, FNL_WIRE_STAT,
                           FNL_WIRE_FIELDS_UP_TO (stat, category, .id = 0, .category = category),
                           FNL_WIRE_STRINGS (name));
}

void
fnl_trace_stat_begin (FnlTraceStat stat)
{
  EMIT (FNL_WIRE_STAT_BEGIN, FNL_WIRE_NUMBERS (stat));
}

void
fnl_trace_stat_end (FnlTraceStat stat)
{
  EMIT (FNL_WIRE_STAT_END, FNL_WIRE_NUMBERS (stat));
}

void
fnl_trace_stat_begin_exclusive (FnlTraceStat stat)
{
  EMIT (FNL_WIRE_STAT_BEGIN, FNL_WIRE_FIELDS (stat_scope, .stat = stat, .is_exclusive = true));
}

void
fnl_trace_stat_end_exclusive (FnlTraceStat stat)
{
  EMIT (FNL_WIRE_STAT_END, FNL_WIRE_FIELDS (stat_scope, .stat = stat, .is_exclusive = true));
}

void
fnl_trace_stat_int (FnlTraceStat stat, FnlTraceStatOp op, int64_t value)
{
  EMIT (FNL_WIRE_STAT_INT, FNL_WIRE_FIELDS (stat_value, .stat = stat, .operation = op,
                                            .value = fnl_wire_from_signed (value)));
}

void
fnl_trace_stat_double (FnlTraceStat stat, FnlTraceStatOp op, double value)
{
  EMIT (FNL_WIRE_STAT_DOUBLE, FNL_WIRE_FIELDS (stat_value, .stat = stat, .operation = op,
                                               .value = fnl_wire_from_double (value)));
}

void
fnl_trace_stat_event (FnlTraceStatCategory category, const char *text)
{
  EMIT (FNL_WIRE_STAT_EVENT, FNL_WIRE_NUMBERS (category), FNL_WIRE_STRINGS (text));
}

void
fnl_trace_stat_metadata (const char *key, const char *value)
{
  FNL_TRACE_DEFINE (FNL_TRACE_KEY_STRING, FNL_WIRE_STAT_METADATA, FNL_WIRE_STRINGS (key, value));
}

/* A running capture is stored with the records that are resent to each new viewer, so that a viewer
 * that attaches in the middle of it still learns of it. */
void
fnl_trace_stat_capture_begin (const char *name,
                              uint32_t render_thread,
                              uint32_t rhi_thread,
                              uint32_t flags)
{
  uint64_t start = fnl_wire_from_signed (fnl_trace_now ());

  FNL_TRACE_DEFINE (FNL_TRACE_KEY_NONE, FNL_WIRE_CAPTURE,
                    FNL_WIRE_FIELDS (capture, .start = start, .render_thread = render_thread,
                                     .rhi_thread = rhi_thread, .flags = flags),
                    FNL_WIRE_STRINGS (name));
}

void
fnl_trace_stat_capture_end (void)
{
  EMIT (FNL_WIRE_CAPTURE_END);
  fnl_trace_core ()->forget (FNL_TRACE_KEY_NONE, FNL_WIRE_RECORD (FNL_WIRE_CAPTURE));
}
