/* Turns a parsed Chrome event into an FnlTraceEvent, and adds it to the session. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-chrome-private.h"
#include "fnl-phrase.h"
#include "syntax/fnl-json-number.h"
#include "syntax/fnl-json-text.h"
#include "trace-events/fnl-event-hash.h"

/* The text of @field, which is valid until the scratch buffer is used again. */
static FnlSlice
get_text (const FnlChromeReader *self, FnlChromeField field)
{
  return fnl_json_get_text (fnl_chrome_event_get (self->source, field), self->scratch);
}

static FnlNameId
get_name (const FnlChromeReader *self, FnlChromeField field)
{
  return fnl_name_table_add (self->events->names, get_text (self, field));
}

static FnlSlice
get_lasting_text (const FnlChromeReader *self, FnlJsonValue value)
{
  FnlNameTable *names = self->events->names;
  FnlSlice text = fnl_json_get_text (value, self->scratch);

  return value.has_escapes ? fnl_name_table_get (names, fnl_name_table_add (names, text)) : text;
}

static FnlOwnerId
get_owner (const FnlChromeReader *self, FnlChromeField field)
{
  FnlOwnerId id = fnl_owner_id (self->source->numbers[field]);

  if (fnl_chrome_event_is_odd (self->source, field))
    id.label = get_lasting_text (self, self->source->values[field]);

  return id;
}

static gboolean
is_given (FnlJsonValue value)
{
  return value.type != FNL_JSON_ABSENT && value.type != FNL_JSON_NULL;
}

static void
read_id (const FnlChromeReader *self, FnlTraceEvent *event)
{
  FnlJsonValue id = fnl_chrome_event_get (self->source, FNL_CHROME_ID);
  FnlJsonValue id2 = fnl_chrome_event_get (self->source, FNL_CHROME_ID2);
  guint64 space = fnl_hash_text (0, get_text (self, FNL_CHROME_SCOPE));

  if (id2.type == FNL_JSON_OBJECT)
    {
      id = fnl_json_get_member (id2, "local");

      if (is_given (id))
        space = fnl_hash_pair (space, self->source->numbers[FNL_CHROME_PID]);
      else
        id = fnl_json_get_member (id2, "global");
    }

  event->has_id = is_given (id);
  event->id_text = get_lasting_text (self, id);
  event->id = fnl_hash_text (space, event->id_text);
}

static gboolean
is_set (const FnlChromeReader *self, FnlChromeField field)
{
  FnlSlice text = fnl_chrome_event_get (self->source, field).text;

  return fnl_slice_is (text, "true") || fnl_slice_is (text, "1");
}

static void
read_bound_flow (const FnlChromeReader *self, FnlTraceEvent *event)
{
  if (!is_given (fnl_chrome_event_get (self->source, FNL_CHROME_BIND_ID)))
    return;

  event->bind_id = fnl_hash_text (0, get_text (self, FNL_CHROME_BIND_ID));
  event->flows_in = is_set (self, FNL_CHROME_FLOW_IN);
  event->flows_out = is_set (self, FNL_CHROME_FLOW_OUT);
}

/* Reads a span's source location from ".file" and ".line", as Bevy's tracing-chrome writes. */
static void
read_location (const FnlChromeReader *self, FnlTraceEvent *event)
{
  guint64 line;

  if (!fnl_json_parse_uint (get_text (self, FNL_CHROME_LINE), &line) || line > G_MAXUINT32)
    line = 0;

  event->name = fnl_name_table_locate (self->events->names, event->name,
                                       get_name (self, FNL_CHROME_FILE), line);
}

void
fnl_chrome_import (FnlChromeReader *self,
                   const FnlChromeEvent *source,
                   FnlArgs args,
                   guint64 offset)
{
  FnlEvents *events = self->events;
  FnlTraceEvent event = { .phase = fnl_chrome_event_get_letter (source, FNL_CHROME_PH),
                          .args = args };
  FnlEventTrack *thread;

  if (event.phase == '\0')
    {
      fnl_events_report (events, FNL_EVENT_UNKNOWN_PHASE, event.phase, offset);
      return;
    }

  if (event.phase != 'M' && !fnl_chrome_event_has_usable_times (source, event.phase))
    {
      char place[FNL_NUMBER_TEXT_SIZE];

      fnl_builder_add_problem (
          self->builder, "bad-time", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
          N_ ("The event at byte %s has no usable “ts” or “dur”, and was skipped."),
          fnl_phrase_count (offset, place));
      return;
    }

  self->source = source;
  thread = fnl_track_set_get_thread (events->tracks, get_owner (self, FNL_CHROME_PID),
                                     get_owner (self, FNL_CHROME_TID));
  event.reach = fnl_chrome_event_get_letter (source, FNL_CHROME_S);
  event.time = source->numbers[FNL_CHROME_TS];
  event.duration = source->numbers[FNL_CHROME_DUR];
  event.scopes = thread->scopes;
  event.process = thread->process;
  event.name = get_name (self, FNL_CHROME_NAME);
  event.category = get_lasting_text (self, fnl_chrome_event_get (source, FNL_CHROME_CAT));
  event.binds_to_enclosing = fnl_chrome_event_get_letter (source, FNL_CHROME_BP) == 'e';
  read_id (self, &event);
  read_bound_flow (self, &event);

  if (event.phase == 'X' || event.phase == 'B' || (event.phase == 'b' && thread->is_described))
    read_location (self, &event);

  if (!fnl_chrome_extension_read (self, &event, offset))
    fnl_events_report (events, fnl_events_add (events, &event), event.phase, offset);
}
