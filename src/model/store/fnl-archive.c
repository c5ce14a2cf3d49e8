#include "config.h"

#include "fnl-archive-private.h"

#include "fnl-id-map.h"
#include "fnl-parallel.h"
#include "fnl-session-archive.h"
#include "parts/fnl-part.h"

/* Small values are gathered into blobs of about this size, called pieces, and no value spans two
 * pieces. The store's root blob lists the pieces. Chunks, packed pages and the blocks of arenas are
 * blobs of their own, and stay mapped. */
#define PIECE_SIZE (1 << 20)

#define CHUNKS_PER_RUN 1024

struct _FnlArchive
{
  FnlStore *store;
  gboolean has_failed;
  GArray *pieces; /* FnlBlob */

  /* Saving */
  GString *buffer;
  FnlIdMap text_numbers; /* the address of an interned string -> its number in the archive */

  /* Restoring */
  FnlInterner *names;
  GPtrArray *texts; /* the strings restored so far, indexed by their number minus 1 */
  GPtrArray *tiers; /* each restored tier's FnlPagedArray of FnlChunkRef, for verifying */
  guint n_pieces_read;
  const guint8 *unread;
  gsize n_unread;
};

static FnlArchive *
archive_new (FnlStore *store)
{
  FnlArchive *self = g_new0 (FnlArchive, 1);

  self->store = store;
  self->pieces = g_array_new (FALSE, FALSE, sizeof (FnlBlob));
  self->buffer = g_string_new (NULL);
  self->texts = g_ptr_array_new ();
  self->tiers = g_ptr_array_new ();

  return self;
}

static void
archive_free (FnlArchive *self)
{
  g_array_unref (self->pieces);
  g_string_free (self->buffer, TRUE);
  fnl_id_map_clear (&self->text_numbers);
  g_ptr_array_unref (self->texts);
  g_ptr_array_unref (self->tiers);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlArchive, archive_free)

gboolean
fnl_archive_is_restoring (const FnlArchive *self)
{
  return self->names != NULL;
}

static FnlBlob
put_blob (FnlArchive *self, gconstpointer data, gsize size)
{
  FnlBlob blob = { 0 };

  self->has_failed |= fnl_store_put (self->store, data, size, &blob) == NULL;

  return blob;
}

static void
end_piece (FnlArchive *self)
{
  FnlBlob piece = put_blob (self, self->buffer->str, self->buffer->len);

  g_array_append_val (self->pieces, piece);
  g_string_truncate (self->buffer, 0);
}

static void
save (FnlArchive *self, gconstpointer data, gsize size)
{
  if (self->buffer->len >= PIECE_SIZE)
    end_piece (self);

  g_string_append_len (self->buffer, data, (gssize) size);
}

static GBytes *
map_verified (FnlArchive *self, const FnlBlob *blob)
{
  g_autoptr (GBytes) bytes = self->has_failed ? NULL : fnl_store_map (self->store, blob);

  self->has_failed = bytes == NULL || !fnl_store_verify (self->store, blob, bytes);

  return self->has_failed ? NULL : g_steal_pointer (&bytes);
}

/* Returns the next @size saved bytes, or NULL if restoring has failed. */
static gconstpointer
restore (FnlArchive *self, gsize size)
{
  if (self->n_unread == 0 && self->n_pieces_read < self->pieces->len)
    {
      g_autoptr (GBytes) piece =
          map_verified (self, &g_array_index (self->pieces, FnlBlob, self->n_pieces_read++));

      if (piece != NULL)
        self->unread = g_bytes_get_data (piece, &self->n_unread);
    }

  self->has_failed |= size > self->n_unread;
  if (self->has_failed)
    return NULL;

  self->unread += size;
  self->n_unread -= size;

  return self->unread - size;
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const FnlChunkRef *first = *(const FnlChunkRef *const *) a;
  const FnlChunkRef *second = *(const FnlChunkRef *const *) b;

  return FNL_COMPARE (first->blob.offset, second->blob.offset);
}

static void
verify_run (gsize index, guint worker, gpointer data)
{
  const GPtrArray *refs = data;

  for (gsize i = index * CHUNKS_PER_RUN; i < MIN ((index + 1) * CHUNKS_PER_RUN, refs->len); i++)
    fnl_chunk_ref_get (g_ptr_array_index (refs, i));
}

/* Verifies chunks in the order of the file, so that a file larger than memory is read only once. */
static void
verify_chunks (const FnlArchive *self)
{
  g_autoptr (GPtrArray) refs = g_ptr_array_new ();

  FNL_PTR_ARRAY_FOREACH (const FnlPagedArray, chunks, self->tiers)
    for (guint64 i = 0; i < chunks->end; i++)
      g_ptr_array_add (refs, (gpointer) fnl_paged_array_get (chunks, i));

  g_ptr_array_sort (refs, compare_offsets);
  fnl_parallel_for ((refs->len + CHUNKS_PER_RUN - 1) / CHUNKS_PER_RUN, verify_run, refs);
}

void
fnl_archive_data (FnlArchive *self, gpointer data, gsize size)
{
  gconstpointer saved;

  if (!fnl_archive_is_restoring (self))
    save (self, data, size);
  else if ((saved = restore (self, size)) != NULL)
    memcpy (data, saved, size);
  else
    memset (data, 0, size);
}

guint64
fnl_archive_count (FnlArchive *self, guint64 count)
{
  fnl_archive_value (self, &count);

  return count;
}

/* Saves @text as its number in a string table, counted from 1. Its characters follow only the first
 * time that it occurs. */
static void
save_text (FnlArchive *self, const char *text)
{
  guint64 number = text != NULL ? fnl_id_map_lookup (&self->text_numbers, (guintptr) text) : 0;

  if (number != FNL_ID_MAP_MISSING)
    {
      fnl_archive_count (self, number);
      return;
    }

  number = fnl_archive_count (self, self->text_numbers.length + 1);
  fnl_id_map_insert (&self->text_numbers, (guintptr) text, number);
  save (self, text, fnl_archive_count (self, strlen (text) + 1));
}

static const char *
restore_text (FnlArchive *self)
{
  guint64 number = fnl_archive_count (self, 0);
  guint64 size;
  const char *text;

  if (number <= self->texts->len)
    return number > 0 ? g_ptr_array_index (self->texts, number - 1) : NULL;

  size = fnl_archive_count (self, 0);
  if ((text = restore (self, size)) == NULL)
    return NULL;

  text = fnl_interner_add (self->names, text, strnlen (text, size));
  g_ptr_array_add (self->texts, (gpointer) text);

  return text;
}

void
fnl_archive_text (FnlArchive *self, const char **text)
{
  if (fnl_archive_is_restoring (self))
    *text = restore_text (self);
  else
    save_text (self, *text);
}

void
fnl_archive_record (FnlArchive *self, gpointer record, FnlRecordLayout layout)
{
  gsize done = 0;

  for (guint32 texts = layout.texts; texts != 0; texts &= texts - 1)
    {
      gsize offset = __builtin_ctz (texts) * sizeof (char *);

      if (offset > done)
        fnl_archive_data (self, G_STRUCT_MEMBER_P (record, done), offset - done);
      fnl_archive_text (self, G_STRUCT_MEMBER_P (record, offset));
      done = offset + sizeof (char *);
    }

  if (layout.size > done)
    fnl_archive_data (self, G_STRUCT_MEMBER_P (record, done), layout.size - done);
}

void
fnl_archive_array (FnlArchive *self, FnlPagedArray *array, FnlRecordLayout layout)
{
  gboolean is_restoring = fnl_archive_is_restoring (self);
  guint64 count = fnl_archive_count (self, array->end);

  g_assert (array->first == 0);

  if (is_restoring)
    fnl_paged_array_init (array, layout.size);
  for (guint64 i = 0; i < count && !self->has_failed; i++)
    fnl_archive_record (self,
                        is_restoring ? fnl_paged_array_append (array)
                                     : (gpointer) fnl_paged_array_get (array, i),
                        layout);
}

GBytes *
fnl_archive_bytes (FnlArchive *self, GBytes *bytes)
{
  FnlBlob blob = { 0 };

  if (bytes != NULL)
    blob = put_blob (self, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  fnl_archive_value (self, &blob);

  return fnl_archive_is_restoring (self) && blob.size > 0 ? map_verified (self, &blob) : NULL;
}

void
fnl_archive_heap (FnlArchive *self, FnlBlobArena *heap)
{
  gboolean is_restoring = fnl_archive_is_restoring (self);
  guint64 count = fnl_archive_count (self, fnl_blob_arena_get_n_blocks (heap));

  if (is_restoring)
    fnl_blob_arena_init (heap);
  for (guint64 i = 0; i < count && !self->has_failed; i++)
    {
      GBytes *block =
          fnl_archive_bytes (self, is_restoring ? NULL : fnl_blob_arena_get_block (heap, i));

      if (block != NULL)
        fnl_blob_arena_take_block (heap, block);
    }
}

void
fnl_archive_unverified (FnlArchive *self, GBytes **bytes, FnlStore **store, FnlBlob *blob)
{
  FnlBlob saved;

  if (fnl_archive_is_restoring (self))
    {
      fnl_archive_value (self, blob);
      *store = self->store;
      *bytes = fnl_store_map (self->store, blob);
      self->has_failed |= *bytes == NULL;
      return;
    }

  saved = *store == self->store
              ? *blob
              : put_blob (self, g_bytes_get_data (*bytes, NULL), g_bytes_get_size (*bytes));
  fnl_archive_value (self, &saved);
}

static void
archive_chunk (FnlArchive *self, FnlChunkRef *ref)
{
  fnl_archive_value (self, &ref->extent);
  fnl_archive_value (self, &ref->covered);
  fnl_archive_value (self, &ref->resolution_bits);
  fnl_archive_unverified (self, &ref->bytes, &ref->store, &ref->blob);
}

static void
archive_tier (FnlArchive *self, FnlRowTier *tier)
{
  gboolean is_restoring = fnl_archive_is_restoring (self);
  FnlPagedArray *chunks = &tier->chunks;
  GBytes *tail = fnl_archive_bytes (self, tier->tail.bytes);
  guint64 count = fnl_archive_count (self, chunks->end);

  if (tail != NULL)
    tier->tail = fnl_chunk_ref_make (tail, NULL);

  if (is_restoring && count > 0)
    {
      fnl_paged_array_init_holding_bytes (chunks, sizeof (FnlChunkRef));
      g_ptr_array_add (self->tiers, chunks);
    }

  for (guint64 i = 0; i < count && !self->has_failed; i++)
    archive_chunk (self, is_restoring ? fnl_paged_array_append (chunks)
                                      : (gpointer) fnl_paged_array_get (chunks, i));
}

FNL_ASSERT_MEMBERS (FnlRow, first, end, tiers, n_tiers, args);
FNL_ASSERT_MEMBERS (FnlRowTier, chunks, tail);

void
fnl_archive_row (FnlArchive *self, FnlRow *row)
{
  g_assert (row->first == 0);

  fnl_archive_value (self, &row->end);
  fnl_archive_packed_array (self, &row->args, &fnl_row_args_packing);
  FNL_ARCHIVE_LENGTH (self, row->tiers, row->n_tiers);
  for (guint i = 0; i < row->n_tiers; i++)
    archive_tier (self, &row->tiers[i]);
}

static void
archive_session (FnlArchive *archive, FnlSession *session)
{
  fnl_archive_text (archive, &session->format);
  fnl_archive_value (archive, &session->is_complete);
  fnl_archive_value (archive, &session->origin);
  fnl_archive_value (archive, &session->extent);
  fnl_archive_heap (archive, &session->heap);

  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      if (array->packing != NULL)
        fnl_archive_packed_array (archive, fnl_session_get_array (session, array), array->packing);
      else
        fnl_archive_array (archive, fnl_session_get_array (session, array), array->layout);
  FNL_CALL_PARTS (archive, archive, session);
}

gboolean
fnl_session_save (const FnlSession *self, FnlStore *store, guint64 key)
{
  g_autoptr (FnlArchive) archive = NULL;
  FnlBlob root;

  g_return_val_if_fail (self != NULL && store != NULL, FALSE);

  archive = archive_new (store);
  archive_session (archive, (FnlSession *) self);
  end_piece (archive);
  root = put_blob (archive, archive->pieces->data, archive->pieces->len * sizeof (FnlBlob));

  return !archive->has_failed && fnl_store_finish (store, key, &root);
}

FnlSession *
fnl_session_restore (FnlStore *store, const FnlBlob *root, gboolean verifies_chunks)
{
  g_autoptr (FnlSession) self = fnl_session_new ();
  g_autoptr (FnlArchive) archive = archive_new (store);
  g_autoptr (GBytes) list = map_verified (archive, root);

  if (list == NULL)
    return NULL;

  archive->names = self->names;
  g_array_append_vals (archive->pieces, g_bytes_get_data (list, NULL),
                       root->size / sizeof (FnlBlob));
  archive_session (archive, self);
  if (archive->has_failed || archive->n_unread > 0 || archive->n_pieces_read < archive->pieces->len)
    return NULL;

  if (verifies_chunks)
    verify_chunks (archive);

  return fnl_store_is_damaged (store) ? NULL : g_steal_pointer (&self);
}
