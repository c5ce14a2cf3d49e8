/* Reads log lines and bookmarks. Each refers to a spec, an earlier event that holds its printf
 * format, and carries the values for it. */

#include "config.h"

#include "io/fnl-inflater.h"
#include "unreal/fnl-utrace-private.h"

/* The spec (description) of a log category, a log statement or a bookmark. Its strings are interned
 * by the reader. */
typedef struct
{
  const char *text; /* the printf format, or the name of a category */
  const char *file; /* the source file, or NULL */
  guint32 line;
  guint64 category;
  FnlLogLevel level;
} MessageSpec;

/* The kinds of description that a game sends once, and that later events refer to by a pointer. */
typedef enum
{
  SPEC_CATEGORY,
  SPEC_MESSAGE,
  SPEC_BOOKMARK,
  N_SPEC_KINDS,
} SpecKind;

typedef struct
{
  FnlUtrace *reader;
  GArray *specs;
  FnlIdMap indices[N_SPEC_KINDS]; /* the game's pointer to a description -> index in `specs` */
  guint64 text_size;
} GameLog;

static const MessageSpec missing_spec = { "%s", .level = FNL_LOG_INFO };

static const char *const pointer_fields[N_SPEC_KINDS] = { "CategoryPointer", "LogPoint",
                                                          "BookmarkPoint" };

static const MessageSpec *
find_spec (const GameLog *self, SpecKind kind, guint64 pointer)
{
  guint64 index = fnl_id_map_lookup (&self->indices[kind], pointer);

  return index != FNL_ID_MAP_MISSING ? &g_array_index (self->specs, MessageSpec, index)
                                     : &missing_spec;
}

static const MessageSpec *
find_spec_of (const GameLog *self, const FnlUtraceEvent *event)
{
  SpecKind kind = event->type->handler->variant;

  return find_spec (self, kind, fnl_utrace_event_get_uint (event, pointer_fields[kind]));
}

static void
add_spec (GameLog *self, const FnlUtraceEvent *event, MessageSpec spec)
{
  SpecKind kind = event->type->handler->variant;

  fnl_id_map_insert (&self->indices[kind], fnl_utrace_event_get_uint (event, pointer_fields[kind]),
                     self->specs->len);
  g_array_append_val (self->specs, spec);
}

/* Reads the description of a log statement or a bookmark. Unreal 4 sends the file name and then the
 * format as trailing bytes, not as fields. */
static void
on_spec (gpointer data, const FnlUtraceEvent *event)
{
  static const FnlLogLevel levels[] = { FNL_LOG_INFO,    FNL_LOG_FATAL, FNL_LOG_ERROR,
                                        FNL_LOG_WARNING, FNL_LOG_INFO,  FNL_LOG_INFO };
  GameLog *self = data;
  g_autofree char *file = fnl_utrace_event_dup_name (event, "FileName", 0);
  g_autofree char *format = fnl_utrace_event_dup_name (event, "FormatString", 1);
  guint verbosity = fnl_utrace_event_get_uint (event, "Verbosity") & 0x0f;
  MessageSpec spec = {
    .text = fnl_utrace_intern (self->reader, format),
    .file = file[0] != '\0' ? fnl_utrace_intern (self->reader, file) : NULL,
    .line = fnl_utrace_event_get_uint (event, "Line"),
    .category = fnl_utrace_event_get_uint (event, "CategoryPointer"),
    .level = verbosity < G_N_ELEMENTS (levels) ? levels[verbosity] : FNL_LOG_DEBUG,
  };

  add_spec (self, event, spec);
}

static char *
dup_text (GameLog *self, const MessageSpec *spec, const FnlUtraceEvent *event)
{
  g_autoptr (GArray) values =
      fnl_utrace_list_format_args (fnl_utrace_event_get_bytes (event, "FormatArgs"));
  char *text;

  /* Tiny events can refer to a long format again and again and so exhaust memory. The total text
   * therefore has the same limit as decompressed data. */
  if (fnl_is_expansion_too_large (event->offset, self->text_size))
    {
      fnl_utrace_report (self->reader, FNL_UTRACE_REPEATED_TEXT, event->offset);
      return g_strdup ("");
    }

  text = fnl_utrace_dup_formatted (spec->text, values);
  self->text_size += strlen (text);

  return text;
}

static void
on_category (gpointer data, const FnlUtraceEvent *event)
{
  GameLog *self = data;
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);

  add_spec (self, event, (MessageSpec){ fnl_utrace_intern (self->reader, name) });
}

static gboolean
has_spec (gpointer data, const FnlUtraceEvent *event)
{
  return find_spec_of (data, event) != &missing_spec;
}

static void
on_message (gpointer data, const FnlUtraceEvent *event)
{
  GameLog *self = data;
  const MessageSpec *spec = find_spec_of (self, event);
  const MessageSpec *category = find_spec (self, SPEC_CATEGORY, spec->category);
  g_autofree char *text = dup_text (self, spec, event);
  FnlLogLine line = {
    .time = fnl_utrace_get_time (self->reader, event, "Cycle"),
    .category = category != &missing_spec ? category->text : NULL,
    .file = spec->file,
    .line = spec->line,
    .track = event->track,
    .level = spec->level,
  };

  fnl_builder_add_log_line (self->reader->builder, &line, text, -1);
}

static void
on_bookmark (gpointer data, const FnlUtraceEvent *event)
{
  GameLog *self = data;
  const MessageSpec *spec = find_spec_of (self, event);
  g_autofree char *text = dup_text (self, spec, event);
  g_autoptr (GByteArray) args = g_byte_array_new ();

  if (spec->file != NULL)
    {
      g_autofree char *source = g_strdup_printf ("%s:%u", spec->file, spec->line);

      fnl_args_add_string (args, "Source", -1, source, -1);
    }

  fnl_builder_add_bookmark (self->reader->builder,
                            fnl_utrace_get_time (self->reader, event, "Cycle"), text, -1,
                            fnl_args_view (args));
}

static void
init (gpointer data)
{
  ((GameLog *) data)->specs = g_array_new (FALSE, FALSE, sizeof (MessageSpec));
}

static void
clear (gpointer data)
{
  GameLog *self = data;

  g_array_unref (self->specs);
  for (SpecKind kind = 0; kind < N_SPEC_KINDS; kind++)
    fnl_id_map_clear (&self->indices[kind]);
}

static const FnlUtraceHandler handlers[] = {
  { "Logging.LogCategory", on_category, .variant = SPEC_CATEGORY },
  { "Logging.LogMessageSpec", on_spec, .variant = SPEC_MESSAGE },
  { "Logging.LogMessage", on_message, has_spec, SPEC_MESSAGE },
  { "Misc.BookmarkSpec", on_spec, .variant = SPEC_BOOKMARK },
  { "Misc.Bookmark", on_bookmark, has_spec, SPEC_BOOKMARK },
  { NULL },
};

const FnlUtracePart fnl_utrace_log_part = { handlers, sizeof (GameLog), init, NULL, clear };
