/* Reads counter events ('C'). Each argument of such an event becomes a counter of its own. */

#include "config.h"

#include <math.h>

#include "fnl-event-hash.h"
#include "fnl-events-private.h"
#include "syntax/fnl-json-number.h"

typedef struct
{
  FnlCounterId id;
  FnlProcess *process;
  FnlNameId name;
} Counter;

void
fnl_events_init_counters (FnlEvents *self)
{
  self->counters = g_array_new (FALSE, TRUE, sizeof (Counter));
}

/* Finds or adds the counter for @process and @name. Each @salt gives a separate counter. */
static FnlCounterId
get_counter (FnlEvents *self, FnlProcess *process, FnlSlice name, guint64 salt)
{
  guint64 key = fnl_hash_text (GPOINTER_TO_SIZE (process) ^ salt, name);
  Counter *counter = fnl_id_map_ensure_record (&self->counter_indices, key, self->counters);

  if (counter->process == NULL)
    *counter = (Counter){ fnl_builder_add_counter (self->tracks->builder, "", NULL, FNL_UNIT_NONE),
                          process, fnl_name_table_add (self->names, name) };

  return counter->id;
}

FnlCounterId
fnl_events_get_counter (FnlEvents *self, FnlProcess *process, FnlSlice name)
{
  return get_counter (self, process, name, 0);
}

/* Reads @arg as a number. A string that holds a number counts too. */
gboolean
fnl_events_read_number (const FnlArg *arg, double *value)
{
  if (arg->type == FNL_ARG_STRING)
    return fnl_json_parse_double (fnl_slice (arg->text), value);

  *value = fnl_arg_get_number (arg);

  return isfinite (*value);
}

static gboolean
has_long_name (const FnlEvents *self, const FnlTraceEvent *event)
{
  return MAX (fnl_name_table_get (self->names, event->name).length, event->id_text.length)
         > FNL_MAX_COUNTER_NAME_LENGTH;
}

static FnlCounterId
get_series (FnlEvents *self, const FnlTraceEvent *event, const char *key)
{
  FnlSlice counter = fnl_name_table_get (self->names, event->name);
  g_autoptr (GString) name =
      fnl_slice_append (g_string_new (NULL), fnl_slice_head (counter, FNL_MAX_COUNTER_NAME_LENGTH));

  if (event->id_text.length > 0)
    {
      fnl_slice_append (g_string_append (name, " ["),
                        fnl_slice_head (event->id_text, FNL_MAX_COUNTER_NAME_LENGTH));
      g_string_append_c (name, ']');
    }

  if (name->len == 0)
    g_string_append (name, key);
  else if (!g_str_equal (key, "value") && !fnl_slice_is (counter, key))
    {
      g_string_append (name, ": ");
      g_string_append (name, key);
    }

  /* Salt a truncated name with the full one, so that names that differ only in the lost part stay
   * separate counters. */
  return get_counter (self, event->process, fnl_slice_from_string (name),
                      has_long_name (self, event) ? fnl_hash_pair (event->name, event->id) : 0);
}

FnlEventOutcome
fnl_events_add_counter_values (FnlEvents *self, const FnlTraceEvent *event)
{
  g_autoptr (GArray) args = fnl_args_list (event->args);
  FnlEventOutcome outcome = has_long_name (self, event) ? FNL_EVENT_LONG_NAME : FNL_EVENT_TAKEN;

  FNL_ARRAY_FOREACH (const FnlArg, arg, args)
    {
      double value;

      if (fnl_events_read_number (arg, &value))
        fnl_builder_add_counter_value (self->tracks->builder, get_series (self, event, arg->key),
                                       event->time, value);
      else
        outcome = FNL_EVENT_BAD_VALUE;
    }

  return outcome;
}

void
fnl_events_name_counters (FnlEvents *self)
{
  FNL_ARRAY_FOREACH (const Counter, counter, self->counters)
    fnl_builder_describe_counter (self->tracks->builder, counter->id,
                                  fnl_name_table_get (self->names, counter->name).data,
                                  counter->process->title, FNL_UNIT_NONE);
}
