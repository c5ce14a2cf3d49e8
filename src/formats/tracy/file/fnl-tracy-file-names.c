/* The tables of a .tracy file that later sections refer to: texts, threads and source locations. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-file-private.h"

#define REFERENCE_IS_INDEX 1
#define REFERENCE_IS_SET 2
#define N_LOCATIONS 65536

/* A few bytes can refer to a long text, so a small file could exhaust memory. All look-ups together
 * may return TEXT_EXPANSION times the bytes parsed so far, plus TEXT_ALLOWANCE. */
#define TEXT_EXPANSION 64
#define TEXT_ALLOWANCE (64 << 20)

typedef struct _FnlTracyNames
{
  GStringChunk *storage;
  GPtrArray *texts;
  guint64 handed_size;
  guint64 key; /* the file's key for the text that is being read */

  /* Indices in `texts`, by the file's key, the game's pointer, or another process's thread id. */
  FnlIdMap by_key;
  FnlIdMap by_pointer;
  FnlIdMap by_foreign_thread;

  GArray *machine_threads; /* guint64: ids of the threads that context switches refer to by index */

  GArray *sources; /* FnlTracySource: the game's static source locations */
  FnlIdMap source_indices;
  GArray *source_keys;     /* guint64: location id -> its key in `source_indices` */
  GArray *dynamic_sources; /* FnlTracySource: source locations made at run time */

  FnlTimerId *timers[FNL_N_TRACK_KINDS]; /* arrays indexed by source location id */
} Names;

static const char *
find_text (FnlTracyFile *self, guint64 index)
{
  Names *names = self->names;

  if (index >= names->texts->len)
    return NULL;

  if (names->handed_size > TEXT_ALLOWANCE + TEXT_EXPANSION * self->carry.offset)
    {
      fnl_builder_add_problem (
          self->builder, "oversized-event", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
          N_ ("The capture repeats long texts too often, so some were left out."));
      return NULL;
    }

  names->handed_size += strlen (names->texts->pdata[index]);
  return names->texts->pdata[index];
}

const char *
fnl_tracy_file_find_indexed (FnlTracyFile *self, guint32 index)
{
  return index > 0 ? find_text (self, index - 1) : NULL;
}

const char *
fnl_tracy_file_find_pointed (FnlTracyFile *self, guint64 pointer)
{
  return pointer != 0 ? find_text (self, fnl_id_map_lookup (&self->names->by_pointer, pointer))
                      : NULL;
}

const char *
fnl_tracy_file_take_reference (FnlTracyFile *self, const guint8 **cursor)
{
  guint64 value = fnl_tracy_take (cursor, 8);
  guint8 flags = fnl_tracy_take (cursor, 1);

  if ((flags & REFERENCE_IS_SET) == 0)
    return NULL;

  return (flags & REFERENCE_IS_INDEX) != 0 ? find_text (self, value)
                                           : fnl_tracy_file_find_pointed (self, value);
}

const char *
fnl_tracy_file_find_foreign_name (FnlTracyFile *self, guint64 thread)
{
  return find_text (self, fnl_id_map_lookup (&self->names->by_foreign_thread, thread));
}

guint64
fnl_tracy_file_find_machine_thread (FnlTracyFile *self, guint16 index)
{
  const GArray *threads = self->names->machine_threads;

  return index < threads->len ? g_array_index (threads, guint64, index) : 0;
}

/* @location is signed: from -1 downwards, it counts the source locations made at run time. */
const FnlTracySource *
fnl_tracy_file_find_source (FnlTracyFile *self, guint16 location)
{
  const Names *names = self->names;
  const GArray *sources = location > G_MAXINT16 ? names->dynamic_sources : names->sources;
  guint64 index = G_MAXUINT16 - location;

  if (location <= G_MAXINT16)
    index = location < names->source_keys->len ? fnl_id_map_lookup (
                &names->source_indices, g_array_index (names->source_keys, guint64, location))
                                               : FNL_ID_MAP_MISSING;

  return index < sources->len ? &g_array_index (sources, FnlTracySource, index) : NULL;
}

const FnlTimerId *
fnl_tracy_file_get_timers (FnlTracyFile *self, FnlTrackKind kind)
{
  FnlTimerId **timers = &self->names->timers[kind];

  G_STATIC_ASSERT (FNL_ID_NONE == 0xffffffff);
  if (*timers == NULL)
    *timers = memset (g_new (FnlTimerId, N_LOCATIONS), 0xff, N_LOCATIONS * sizeof **timers);

  return *timers;
}

FnlTimerId
fnl_tracy_file_add_timer (FnlTracyFile *self, FnlTrackKind kind, guint16 location)
{
  static const FnlTracySource unknown = { NULL };
  const FnlTracySource *source = fnl_tracy_file_find_source (self, location) ?: &unknown;
  FnlTimerId timer = fnl_builder_reserve_timer (self->builder, kind);

  fnl_tracy_define_timer (self->trace, timer, source->name, source->function, source->file,
                          source->line);

  return self->names->timers[kind][location] = timer;
}

static void
read_key (FnlTracyFile *self, const guint8 *data)
{
  self->names->key = fnl_read_le (data, 8);
}

static void
read_text (FnlTracyFile *self, const guint8 *data)
{
  Names *names = self->names;

  fnl_id_map_insert (&names->by_key, names->key, names->texts->len);
  g_ptr_array_add (names->texts, g_string_chunk_insert_len (names->storage, (const char *) data,
                                                            (gssize) self->size));
}

static guint64
find_keyed (const Names *names, const guint8 *key)
{
  return fnl_id_map_lookup (&names->by_key, fnl_read_le (key, 8));
}

static void
read_pointer (FnlTracyFile *self, const guint8 *data)
{
  guint64 index = find_keyed (self->names, data + 8);

  if (index != FNL_ID_MAP_MISSING)
    fnl_id_map_insert (&self->names->by_pointer, fnl_read_le (data, 8), index);
}

static void
read_thread_name (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_thread_set_name (fnl_tracy_ensure_thread (self->trace, fnl_read_le (data, 8)),
                             find_text (self, find_keyed (self->names, data + 8)));
}

static void
read_foreign_thread (FnlTracyFile *self, const guint8 *data)
{
  guint64 index = find_keyed (self->names, data + 16);

  if (index != FNL_ID_MAP_MISSING)
    fnl_id_map_insert (&self->names->by_foreign_thread, fnl_read_le (data, 8), index);
}

static void
append_number (GArray *numbers, const guint8 *data)
{
  guint64 number = fnl_read_le (data, 8);

  if (numbers->len < N_LOCATIONS)
    g_array_append_val (numbers, number);
}

static void
read_machine_thread (FnlTracyFile *self, const guint8 *data)
{
  append_number (self->names->machine_threads, data);
}

static void
read_source_key (FnlTracyFile *self, const guint8 *data)
{
  append_number (self->names->source_keys, data);
}

static void
append_source (FnlTracyFile *self, GArray *sources, const guint8 *data)
{
  FnlTracySource source;

  source.name = fnl_tracy_file_take_reference (self, &data);
  source.function = fnl_tracy_file_take_reference (self, &data);
  source.file = fnl_tracy_file_take_reference (self, &data);
  source.line = fnl_tracy_take (&data, 4);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR, fnl_read_le (data, 3) != 0);
  g_array_append_val (sources, source);
}

static void
read_source (FnlTracyFile *self, const guint8 *data)
{
  Names *names = self->names;

  fnl_id_map_insert (&names->source_indices, fnl_read_le (data, 8), names->sources->len);
  append_source (self, names->sources, data + 8);
}

static void
read_dynamic_source (FnlTracyFile *self, const guint8 *data)
{
  append_source (self, self->names->dynamic_sources, data);
}

/* clang-format off */
static const FnlTracyStep steps[] = {
  LIST (), RECORD (8, read_key), TEXT (read_text), END (),
  LIST_OF (16, read_pointer),
  LIST_OF (16, read_thread_name),
  LIST_OF (24, read_foreign_thread),
  LIST_OF (8, NULL), /* the game's threads, for GPU zones and allocations */
  LIST_OF (8, read_machine_thread),
  LIST_OF (43, read_source),
  LIST_OF (8, read_source_key),
  LIST_OF (35, read_dynamic_source),
  LIST_OF (10, NULL), /* how many zones each location has */
  LIST_OF (10, NULL), /* how many GPU zones each location has */
  STOP,
};
/* clang-format on */

static void
init (FnlTracyFile *self)
{
  Names *names = self->names = g_new0 (Names, 1);

  names->storage = g_string_chunk_new (4096);
  names->texts = g_ptr_array_new ();
  names->machine_threads = g_array_new (FALSE, FALSE, sizeof (guint64));
  names->sources = g_array_new (FALSE, FALSE, sizeof (FnlTracySource));
  names->source_keys = g_array_new (FALSE, FALSE, sizeof (guint64));
  names->dynamic_sources = g_array_new (FALSE, FALSE, sizeof (FnlTracySource));
}

static void
clear (FnlTracyFile *self)
{
  g_autofree Names *names = self->names;

  g_string_chunk_free (names->storage);
  g_ptr_array_unref (names->texts);
  fnl_id_map_clear (&names->by_key);
  fnl_id_map_clear (&names->by_pointer);
  fnl_id_map_clear (&names->by_foreign_thread);
  g_array_unref (names->machine_threads);
  g_array_unref (names->sources);
  fnl_id_map_clear (&names->source_indices);
  g_array_unref (names->source_keys);
  g_array_unref (names->dynamic_sources);
  for (FnlTrackKind kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    g_free (names->timers[kind]);
}

const FnlTracyFilePart fnl_tracy_names_part = { steps, init, NULL, clear };
