#include "config.h"

#include "fnl-prologue.h"

#include "fnl-native.h"

/* A rough size in memory of one definition, with its key and its entries in the tables. */
#define RECORD_SIZE 192

struct _FnlPrologue
{
  GHashTable *indices; /* a definition's type and id, as text -> index in `records` */
  GPtrArray *records;  /* GBytes: each record as it was on the wire */
  GByteArray *scratch;
  guint32 kinds;
};

FnlPrologue *
fnl_prologue_new (void)
{
  FnlPrologue *self = g_new0 (FnlPrologue, 1);

  self->indices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->records = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  self->scratch = g_byte_array_new ();
  return self;
}

void
fnl_prologue_free (FnlPrologue *self)
{
  g_hash_table_unref (self->indices);
  g_ptr_array_unref (self->records);
  g_byte_array_unref (self->scratch);
  g_free (self);
}

static char *
dup_key (const FnlWireFields *record)
{
  guint type = record->type;

  if (type == FNL_WIRE_METADATA || type == FNL_WIRE_STAT_METADATA || type == FNL_WIRE_PROBLEM)
    return g_strdup_printf ("%u %s", type, record->name);
  if (type == FNL_WIRE_PROCESS || type == FNL_WIRE_KINDS || type == FNL_WIRE_CAPTURE)
    return g_strdup_printf ("%u", type);

  return g_strdup_printf ("%u %" G_GUINT64_FORMAT, type, record->id);
}

static void
keep (FnlPrologue *self, char *key, GBytes *bytes)
{
  gpointer index;

  if (g_hash_table_lookup_extended (self->indices, key, NULL, &index))
    {
      g_bytes_unref (self->records->pdata[GPOINTER_TO_UINT (index)]);
      self->records->pdata[GPOINTER_TO_UINT (index)] = bytes;
      g_free (key);
    }
  else
    {
      g_hash_table_insert (self->indices, key, GUINT_TO_POINTER (self->records->len));
      g_ptr_array_add (self->records, bytes);
    }
}

void
fnl_prologue_add_block (FnlPrologue *self, const FnlFramedBlock *block)
{
  const guint8 *at = fnl_framed_block_unpack (block, self->scratch);
  const guint8 *end = at != NULL ? at + block->header.size : NULL;
  FnlWireFields record = { 0 };

  for (const guint8 *next; at != end && (next = fnl_wire_parse_record (at, end, &record)) != NULL;
       at = next)
    {
      keep (self, dup_key (&record), g_bytes_new (at, next - at));
      if (record.type == FNL_WIRE_KINDS)
        self->kinds = record.kinds;
    }
}

static FnlWireFields
parse (GBytes *bytes)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  FnlWireFields fields = { 0 };

  fnl_wire_parse_record (data, data + size, &fields);
  return fields;
}

void
fnl_prologue_prune (FnlPrologue *self, gconstpointer reader)
{
  g_autoptr (GPtrArray) records = self->records;

  self->records = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_hash_table_remove_all (self->indices);

  for (guint i = 0; i < records->len; i++)
    {
      FnlWireFields fields = parse (records->pdata[i]);

      if (fnl_native_needs_definition (reader, fields.type, fields.id))
        keep (self, dup_key (&fields), g_bytes_ref (records->pdata[i]));
    }
}

gsize
fnl_prologue_get_memory_size (const FnlPrologue *self)
{
  return (gsize) self->records->len * RECORD_SIZE;
}

guint32
fnl_prologue_get_kinds (const FnlPrologue *self)
{
  return self->kinds;
}

GByteArray *
fnl_prologue_dup_bytes (const FnlPrologue *self)
{
  GByteArray *bytes = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);
  FnlWireRecords definitions;

  fnl_wire_write_header (&output);
  fnl_wire_records_init (&definitions, &output, FNL_WIRE_BLOCK_DEFINITIONS, 0);

  for (guint i = 0; i < self->records->len; i++)
    {
      FnlWireFields fields = parse (self->records->pdata[i]);

      fnl_wire_records_add (&definitions, 0,
                            &(FnlWireRecord){ fields.type, FNL_WIRE_MAX_NUMBERS,
                                              FNL_WIRE_MAX_STRINGS, fields.numbers, fields.strings,
                                              fields.thread });
    }

  fnl_wire_records_flush (&definitions);
  return bytes;
}

static void
append_bytes (const guint8 *bytes, size_t size, void *data)
{
  g_byte_array_append (data, bytes, size);
}

FnlWireOutput
fnl_wire_output_for_bytes (GByteArray *bytes)
{
  return (FnlWireOutput){ append_bytes, bytes };
}
