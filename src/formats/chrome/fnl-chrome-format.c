/* Reads Chrome's Trace Event JSON: an object with "traceEvents", an array of events, or events with
 * nothing around them. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-chrome-private.h"
#include "fnl-error.h"
#include "fnl-reader.h"
#include "syntax/fnl-json-stream.h"
#include "syntax/fnl-json-text.h"

#define MAX_DETAILS 200
#define MAX_DETAIL_LENGTH 4096

typedef enum
{
  LAYOUT_NONE,
  LAYOUT_UNDECIDED,
  LAYOUT_WRAPPED,
  LAYOUT_BARE,
} EventLayout;

typedef struct
{
  FnlChromeReader shared; /* must be first, so that fnl_chrome_read_list() can take this struct */
  FnlJsonStream *stream;
  EventLayout layout;
  gboolean has_list;
  guint n_details;
  guint unread_sections; /* bit i is set if the file has the key unread_sections[i] */
} ChromeFile;

static const char *const unread_sections[] = { "systemTraceEvents", "samples", NULL };

/* Keys that show whether a root object wraps the list of events ("traceEvents"), or is itself an
 * event (the other keys). */
static const char *const telling_keys[] = { "traceEvents", "ph", "ts", "args", NULL };

static EventLayout
find_layout (const guint8 *data, gsize size)
{
  FnlJsonCursor cursor = fnl_json_open_head (data, size);
  gboolean is_array = cursor.status == FNL_JSON_OK && *cursor.at == '[';
  gboolean is_object = cursor.status == FNL_JSON_OK && *cursor.at == '{';
  guint n_objects = 0;

  for (cursor.at += is_array; cursor.status == FNL_JSON_OK && fnl_json_skip_separators (&cursor);
       n_objects++)
    {
      int key;

      if (*cursor.at != '{')
        return is_array && n_objects == 0 && *cursor.at == ']' ? LAYOUT_WRAPPED : LAYOUT_NONE;

      key = fnl_json_find_key (&cursor, telling_keys);

      if (key >= 0)
        return is_array || key == 0 ? LAYOUT_WRAPPED : LAYOUT_BARE;
    }

  if (cursor.status != FNL_JSON_CUT)
    return LAYOUT_NONE;

  /* "traceEvents" may follow any amount of other data, so accept a root object that is still open
   * when the sniffed bytes run out. */
  return is_object && n_objects == 1 && size >= FNL_SNIFF_SIZE ? LAYOUT_WRAPPED : LAYOUT_UNDECIDED;
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  EventLayout layout = find_layout (data, size);

  if (layout == LAYOUT_UNDECIDED)
    return FNL_SNIFF_NEED_MORE;

  return layout != LAYOUT_NONE ? FNL_SNIFF_YES : FNL_SNIFF_NO;
}

static FnlJsonAction
choose (gpointer data, guint depth, FnlSlice key, FnlJsonType type)
{
  ChromeFile *self = data;
  int section = fnl_slice_find (key, unread_sections);

  if (depth == 0 && type == FNL_JSON_OBJECT && self->layout == LAYOUT_WRAPPED)
    return FNL_JSON_ENTER;

  if (depth == 0 || (type == FNL_JSON_ARRAY && fnl_slice_is (key, "traceEvents")))
    {
      self->has_list = TRUE;
      return FNL_JSON_READ_ITEMS;
    }

  if (section >= 0)
    self->unread_sections |= 1U << section;

  return FNL_JSON_TAKE_IF_SMALL;
}

static void
add_detail (ChromeFile *self, FnlSlice key, FnlJsonValue value)
{
  FnlBuilder *builder = self->shared.builder;
  FnlSlice text = fnl_json_get_text (value, self->shared.scratch);

  if (value.type >= FNL_JSON_ARRAY || text.length == 0)
    return;

  if (MAX (key.length, text.length) > MAX_DETAIL_LENGTH || self->n_details == MAX_DETAILS)
    {
      g_autofree char *place = fnl_json_stream_dup_place (self->stream, value.text.data);

      fnl_builder_add_problem (
          builder, "detail-not-shown", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
          N_ ("The value at %s is not shown: there may be %d details, of %d KiB each."), place,
          MAX_DETAILS, MAX_DETAIL_LENGTH >> 10);
      return;
    }

  self->n_details++;
  fnl_builder_set_detail (builder, fnl_builder_intern (builder, key.data, (gssize) key.length),
                          fnl_builder_intern (builder, text.data, (gssize) text.length));
}

/* JSON stream callback: adds the scalar values outside "traceEvents" to the session's details. */
static void
take (gpointer data, guint depth, FnlSlice key, FnlJsonValue value)
{
  ChromeFile *self = data;
  int section = fnl_slice_find (key, unread_sections);

  if (section >= 0 && value.text.length <= strlen ("null"))
    self->unread_sections &= ~(1U << section);

  if (value.type == FNL_JSON_OBJECT
      && (fnl_slice_is (key, "otherData") || fnl_slice_is (key, "metadata")))
    FNL_JSON_FOR_MEMBERS (member, value)
      add_detail (self, member.key.text, member.value);
  else if (section < 0 && !fnl_slice_is (key, "displayTimeUnit"))
    add_detail (self, key, value);
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  static const FnlJsonHandler handler = { choose, take, fnl_chrome_read_list };
  ChromeFile *self = g_new0 (ChromeFile, 1);

  self->shared =
      (FnlChromeReader){ builder,
                         fnl_events_new (builder),
                         g_string_new (NULL),
                         .pieces = g_ptr_array_new_with_free_func (fnl_chrome_piece_free),
                         .lane_lists = g_ptr_array_new (),
                         .pass_args = g_byte_array_new () };
  self->stream = fnl_json_stream_new (&handler, self);

  return self;
}

static void
destroy (gpointer reader)
{
  FnlChromeReader *self = reader;

  fnl_json_stream_free (((ChromeFile *) reader)->stream);
  fnl_events_free (self->events);
  g_string_free (self->scratch, TRUE);
  g_ptr_array_unref (self->pieces);
  g_free (self->damage);
  fnl_id_map_clear (&self->tracks);
  fnl_id_map_clear (&self->timers);
  fnl_id_map_clear (&self->counters);
  fnl_id_map_clear (&self->fences);
  fnl_id_map_clear (&self->lanes);
  g_ptr_array_unref (self->lane_lists);
  g_byte_array_unref (self->pass_args);
  g_free (self);
}

static gboolean
feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  ChromeFile *self = reader;

  /* The first chunk holds all the bytes that were sniffed, so it is enough to find the layout. */
  if (self->layout == LAYOUT_NONE)
    self->layout = find_layout (data, size) == LAYOUT_BARE ? LAYOUT_BARE : LAYOUT_WRAPPED;

  fnl_json_stream_feed (self->stream, data, size);

  return TRUE;
}

static gboolean
finish (gpointer reader, GError **error)
{
  ChromeFile *self = reader;
  FnlBuilder *builder = self->shared.builder;
  FnlJsonStatus status = fnl_json_stream_finish (self->stream);
  /* The format allows missing closing brackets, so that a program may stop at any time. */
  g_autofree char *fault = status != FNL_JSON_OK && status != FNL_JSON_UNCLOSED
                               ? fnl_json_stream_dup_fault (self->stream)
                               : NULL;
  const char *damage = self->shared.damage ?: fault;

  if (damage != NULL && !self->shared.has_events)
    {
      fnl_phrase_set_error (error, FNL_ERROR,
                            status == FNL_JSON_TOO_LARGE ? FNL_ERROR_LIMIT : FNL_ERROR_DAMAGED,
                            damage);
      return FALSE;
    }

  if (!self->has_list)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
                           _ ("This JSON is no trace: it has no array “traceEvents”."));
      return FALSE;
    }

  if (fault != NULL)
    fnl_builder_add_problem (builder, status == FNL_JSON_CUT ? "truncated" : "bad-json",
                             FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE, "%s", fault);
  else if (self->shared.is_within_export)
    fnl_builder_add_problem (
        builder, "truncated", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The file ends before the last event that Fenceline wrote into it."));

  for (guint i = 0; unread_sections[i] != NULL; i++)
    if ((self->unread_sections & 1U << i) != 0)
      fnl_builder_add_problem (builder, "unread-section", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
                               N_ ("The section “%s” of the file is not shown."),
                               unread_sections[i]);

  fnl_events_finish (self->shared.events);

  return TRUE;
}

const FnlFormat fnl_chrome_format = {
  .id = "chrome-json",
  .title = N_ ("Chrome Trace Event JSON"),
  .suffixes = { "json", "traceevents" },
  .sniff = sniff,
  .create = create,
  .feed = feed,
  .finish = finish,
  .destroy = destroy,
};
