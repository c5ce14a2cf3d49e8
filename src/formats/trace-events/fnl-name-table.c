#include "config.h"

#include "fnl-name-table.h"

#include <glib/gi18n-lib.h>

#include "fnl-event-hash.h"

/* Keep one byte more of a name than the builder does, so that the builder still notices and reports
 * that it is too long. */
#define MAX_LENGTH (FNL_MAX_NAME_LENGTH + 1)

typedef struct
{
  FnlSlice text;
  FnlNameId file;
  guint32 line;
} Name;

FnlNameTable *
fnl_name_table_new (FnlBuilder *builder)
{
  FnlNameTable *self = g_new0 (FnlNameTable, 1);

  self->builder = builder;
  self->names = g_array_new (FALSE, FALSE, sizeof (Name));
  self->timers = g_array_new (FALSE, FALSE, sizeof (FnlTimerId));
  self->texts = g_string_chunk_new (16 << 10);
  self->seed = (guint64) g_random_int () << 32 | g_random_int ();
  fnl_name_table_add (self, FNL_SLICE_EMPTY);

  return self;
}

void
fnl_name_table_free (FnlNameTable *self)
{
  g_array_unref (self->names);
  g_array_unref (self->timers);
  g_string_chunk_free (self->texts);
  fnl_id_map_clear (&self->by_text);
  fnl_id_map_clear (&self->by_location);
  g_free (self);
}

static FnlNameId
append (FnlNameTable *self, FnlIdMap *map, guint64 key, Name name)
{
  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    g_array_append_vals (self->timers, &(FnlTimerId){ FNL_ID_NONE }, 1);

  fnl_id_map_insert (map, key, self->names->len);
  g_array_append_val (self->names, name);

  return self->names->len - 1;
}

static inline guint64
hash_text (const FnlNameTable *self, FnlSlice text)
{
  return fnl_hash_text (self->seed, fnl_slice_head (text, MAX_LENGTH));
}

FnlNameId
fnl_name_table_find (const FnlNameTable *self, FnlSlice text)
{
  guint64 id = fnl_id_map_lookup (&self->by_text, hash_text (self, text));

  return id != FNL_ID_MAP_MISSING ? (FnlNameId) id : FNL_ID_NONE;
}

FnlNameId
fnl_name_table_add (FnlNameTable *self, FnlSlice text)
{
  FnlNameId id = fnl_name_table_find (self, text);
  Name name = { fnl_slice_head (text, MAX_LENGTH) };

  if (id != FNL_ID_NONE)
    return id;

  name.text.data = g_string_chunk_insert_len (self->texts, text.data, (gssize) name.text.length);

  return append (self, &self->by_text, hash_text (self, text), name);
}

FnlNameId
fnl_name_table_locate (FnlNameTable *self, FnlNameId name, FnlNameId file, guint32 line)
{
  guint64 key = fnl_hash_pair ((guint64) name << 32 | file, line);
  guint64 id =
      file != FNL_NAME_EMPTY || line != 0 ? fnl_id_map_lookup (&self->by_location, key) : name;

  if (id != FNL_ID_MAP_MISSING)
    return id;

  return append (self, &self->by_location, key,
                 (Name){ fnl_name_table_get (self, name), file, line });
}

FnlSlice
fnl_name_table_get (const FnlNameTable *self, FnlNameId id)
{
  return g_array_index (self->names, Name, id).text;
}

static FnlTimerId
make_timer (FnlNameTable *self, const Name *name, FnlTrackKind kind)
{
  FnlSlice text = name->text.length > 0 ? name->text : fnl_slice (NC_ ("placeholder", "(unnamed)"));
  FnlTimerId timer;

  if (name->file == FNL_NAME_EMPTY)
    return fnl_builder_intern_timer (self->builder, kind, text.data, (gssize) text.length);

  timer = fnl_builder_reserve_timer (self->builder, kind);
  fnl_builder_define_timer (self->builder, timer,
                            fnl_builder_intern (self->builder, text.data, (gssize) text.length),
                            fnl_name_table_get (self, name->file).data, name->line, 0);

  return timer;
}

void
fnl_name_table_set_timer (FnlNameTable *self, FnlNameId id, FnlTrackKind kind, FnlTimerId timer)
{
  g_array_index (self->timers, FnlTimerId, (gsize) id * FNL_N_TRACK_KINDS + kind) = timer;
}

FnlTimerId
fnl_name_table_make_timer (FnlNameTable *self, FnlNameId id, FnlTrackKind kind)
{
  FnlTimerId timer = make_timer (self, &g_array_index (self->names, Name, id), kind);

  fnl_name_table_set_timer (self, id, kind, timer);

  return timer;
}
