/* Notes are stored as a GKeyFile with a group for each note. They are merged from three layers: the
 * block in the trace, the side file next to it, and the journal of pending changes. A later layer
 * wins, and a group without text deletes that note of an earlier layer. */

#include "config.h"

#include "fnl-notes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-notes-block.h"
#include "fnl-output.h"

#define HEADER_GROUP "Fenceline Notes"
#define FORMAT_VERSION 1

/* The key that marks a note as embedded in a trace that cannot be rewritten. If the note is
 * deleted, its key file group stays as a tombstone. */
#define HIDES_KEY "hides"

/* How long to wait for another process that is changing the notes, in milliseconds. */
#define LOCK_PATIENCE 10000

typedef int Lock;

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Lock, close, -1)

FnlNote *
fnl_note_new (FnlRange range)
{
  return g_memdup2 (&(FnlNote){ g_uuid_string_random (), g_strdup (""), range }, sizeof (FnlNote));
}

FnlNote *
fnl_note_copy (const FnlNote *self)
{
  FnlNote copy = { g_strdup (self->id),    g_strdup (self->text),  self->range,
                   g_strdup (self->track), g_strdup (self->timer), g_strdup (self->view),
                   self->is_in_stream };

  return g_memdup2 (&copy, sizeof copy);
}

void
fnl_note_free (FnlNote *self)
{
  g_free (self->id);
  g_free (self->text);
  g_free (self->track);
  g_free (self->timer);
  g_free (self->view);
  g_free (self);
}

static char *
dup_real_path (const char *path)
{
  return realpath (path, NULL) ?: g_canonicalize_filename (path, NULL);
}

static char *
dup_unmade_state_path (const char *folder, const char *path)
{
  g_autofree char *real = dup_real_path (path);
  g_autofree char *name = g_compute_checksum_for_string (G_CHECKSUM_SHA256, real, -1);

  return g_build_filename (g_get_user_state_dir (), "fenceline", folder, name, NULL);
}

char *
fnl_dup_state_path (const char *folder, const char *path)
{
  char *result = dup_unmade_state_path (folder, path);
  g_autofree char *parent = g_path_get_dirname (result);

  g_mkdir_with_parents (parent, 0700);

  return result;
}

static char *
dup_side_path (const char *path)
{
  g_autofree char *real = dup_real_path (path);

  return g_strconcat (real, FNL_NOTES_SUFFIX, NULL);
}

/* Takes a lock for all of a trace's notes, wherever they are stored, by locking the trace file. If
 * the file system has no locks, it goes on without one. */
static Lock
lock_notes (const char *path, int mode)
{
  int fd = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? open (path, O_RDONLY | O_CLOEXEC) : -1;

  for (guint waited = 0;
       fd >= 0 && waited < LOCK_PATIENCE && flock (fd, mode | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       waited++)
    g_usleep (1000);

  return fd;
}

static GKeyFile *
layer_new (void)
{
  GKeyFile *layer = g_key_file_new ();

  g_key_file_set_integer (layer, HEADER_GROUP, "version", FORMAT_VERSION);

  return layer;
}

/* Merges the notes of @above into @below, overwriting equal keys. Unknown keys, which a later
 * release may add, are kept. */
static void
lay_over (GKeyFile *below, GKeyFile *above)
{
  g_auto (GStrv) groups = g_key_file_get_groups (above, NULL);

  for (char **group = groups; *group != NULL; group++)
    {
      g_auto (GStrv) keys = g_key_file_get_keys (above, *group, NULL, NULL);

      for (char **key = keys; *key != NULL; key++)
        {
          g_autofree char *value = g_key_file_get_value (above, *group, *key, NULL);

          g_key_file_set_value (below, *group, *key, value);
        }
    }
}

/* Merges the key file @text, which may be NULL, into @notes. An error names the file @place. */
static gboolean
add_text (GKeyFile *notes, const char *text, const char *place, GError **error)
{
  g_autoptr (GKeyFile) layer = g_key_file_new ();
  g_autofree char *name = g_filename_display_name (place);

  if (text == NULL)
    return TRUE;

  if (!g_key_file_load_from_data (layer, text, -1, G_KEY_FILE_NONE, NULL)
      || g_key_file_get_integer (layer, HEADER_GROUP, "version", NULL) != FORMAT_VERSION)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                   _ ("The notes in %s are damaged, or need a newer Fenceline"), name);
      return FALSE;
    }

  lay_over (notes, layer);

  return TRUE;
}

static gboolean
add_file (GKeyFile *notes, const char *path, GError **error)
{
  g_autofree char *text = NULL;

  return !g_file_test (path, G_FILE_TEST_IS_REGULAR)
         || (g_file_get_contents (path, &text, NULL, error) && add_text (notes, text, path, error));
}

/* Merges into @notes the block of notes in the trace at @path, and then its side file. */
static gboolean
add_stored (GKeyFile *notes, const char *path, GError **error)
{
  g_autofree char *block = fnl_notes_block_read (path, NULL);
  g_autofree char *side = dup_side_path (path);

  return add_text (notes, block, path, error) && add_file (notes, side, error);
}

static char *
dup_text (GKeyFile *notes, const char *group, const char *key)
{
  g_autofree char *text = g_key_file_get_string (notes, group, key, NULL);

  return text != NULL && *text != '\0' ? g_steal_pointer (&text) : NULL;
}

static FnlTime
get_time (GKeyFile *notes, const char *group, const char *key)
{
  FnlTime time = g_key_file_get_int64 (notes, group, key, NULL);

  return CLAMP (time, -FNL_TIME_LIMIT + 1, FNL_TIME_LIMIT - 1);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE ((*(FnlNote *const *) a)->range.start, (*(FnlNote *const *) b)->range.start);
}

/* Returns the embedded notes that were read along with @session, if they cannot be read from the
 * end of the file at @path, as when it is compressed. */
static GKeyFile *
load_from_stream (const char *path, const FnlSession *session)
{
  GKeyFile *notes = layer_new ();
  gboolean has_end;

  g_free (fnl_notes_block_read (path, &has_end));
  if (session != NULL && !has_end)
    FNL_FOR_ALL (FnlKeyValue, attachment, &session->attachments)
      if (g_str_equal (attachment->key, FNL_NOTES_ATTACHMENT))
        add_text (notes, attachment->value, path, NULL);

  return notes;
}

GPtrArray *
fnl_notes_load (const char *path, const FnlSession *session, GError **error)
{
  G_GNUC_UNUSED g_auto (Lock) lock = lock_notes (path, LOCK_SH);
  g_autoptr (GKeyFile) in_stream = load_from_stream (path, session);
  GPtrArray *list = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_note_free);
  g_autofree char *journal = dup_unmade_state_path ("notes", path);
  g_autoptr (GKeyFile) notes = layer_new ();
  g_auto (GStrv) groups = NULL;

  lay_over (notes, in_stream);
  add_file (notes, journal, add_stored (notes, path, error) ? error : NULL);
  groups = g_key_file_get_groups (notes, NULL);

  for (char **id = groups; *id != NULL; id++)
    {
      FnlNote note = { .text = dup_text (notes, *id, "text") };

      if (note.text == NULL)
        continue;

      note.id = g_strdup (*id);
      note.range.start = get_time (notes, *id, "start");
      note.range.end = MAX (note.range.start, get_time (notes, *id, "end"));
      note.track = dup_text (notes, *id, "track");
      note.timer = dup_text (notes, *id, "timer");
      note.view = dup_text (notes, *id, "view");
      note.is_in_stream = g_key_file_has_group (in_stream, *id);
      g_ptr_array_add (list, g_memdup2 (&note, sizeof note));
    }

  g_ptr_array_sort (list, compare_starts);

  return list;
}

static void
set_note (GKeyFile *notes, const FnlNote *note)
{
  const char *const texts[][2] = { { "track", note->track },
                                   { "timer", note->timer },
                                   { "view", note->view } };

  g_key_file_set_string (notes, note->id, "text", note->text);
  g_key_file_set_int64 (notes, note->id, "start", note->range.start);
  g_key_file_set_int64 (notes, note->id, "end", note->range.end);
  if (note->is_in_stream)
    g_key_file_set_boolean (notes, note->id, HIDES_KEY, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i][1] != NULL)
      g_key_file_set_string (notes, note->id, texts[i][0], texts[i][1]);
}

/* Serialises @notes without the deleted ones that need no tombstone. NULL if none is left. */
static char *
dup_living_text (GKeyFile *notes)
{
  g_autoptr (GKeyFile) living = layer_new ();
  g_auto (GStrv) groups = g_key_file_get_groups (notes, NULL);
  gboolean has_any = FALSE;

  lay_over (living, notes);
  for (char **id = groups; *id != NULL; id++)
    {
      g_autofree char *text = dup_text (notes, *id, "text");
      gboolean stays = text != NULL || g_key_file_has_key (notes, *id, HIDES_KEY, NULL);

      has_any |= stays;
      if (!stays && !g_str_equal (*id, HEADER_GROUP))
        g_key_file_remove_group (living, *id, NULL);
    }

  return has_any ? g_key_file_to_data (living, NULL, NULL) : NULL;
}

static gboolean
write_stored (GKeyFile *notes, const char *path, GError **error)
{
  g_autofree char *side = dup_side_path (path);
  g_autofree char *text = dup_living_text (notes);
  g_autofree char *block = fnl_notes_block_read (path, NULL);

  if (fnl_notes_block_write (path, text) || (text == NULL && block == NULL))
    {
      g_unlink (side);
      return TRUE;
    }

  /* The block of notes in the trace could not be rewritten, so the side file must keep deleted
   * notes as tombstones, or they would come back. */
  if (block != NULL)
    {
      g_free (text);
      text = g_key_file_to_data (notes, NULL, NULL);
    }

  return fnl_output_save (side, text, strlen (text), error);
}

gboolean
fnl_notes_store (const char *path, const FnlNote *const *notes, guint n_notes, GError **error)
{
  G_GNUC_UNUSED g_auto (Lock) lock = lock_notes (path, LOCK_EX);
  g_autofree char *journal = fnl_dup_state_path ("notes", path);
  g_autoptr (GKeyFile) all = layer_new ();
  g_autoptr (GError) failure = NULL;
  gboolean is_readable = add_stored (all, path, &failure);
  gboolean is_in_journal;

  if (!add_file (all, journal, error))
    return FALSE;

  for (guint i = 0; i < n_notes; i++)
    set_note (all, notes[i]);

  is_in_journal = g_key_file_save_to_file (all, journal, NULL);
  if (is_readable && write_stored (all, path, &failure))
    {
      g_unlink (journal);
      return TRUE;
    }

  g_set_error (error, failure->domain, failure->code,
               is_in_journal
                   ? _ ("The notes are kept on this computer only, and not with the trace. %s")
                   : _ ("The notes could not be saved. %s"),
               failure->message);

  return FALSE;
}

static void
move_aside (const char *path)
{
  g_autofree char *aside = g_strconcat (path, "~", NULL);

  g_rename (path, aside);
}

gboolean
fnl_notes_pass_on (const GPtrArray *notes, FnlRange range, const char *path, GError **error)
{
  g_autoptr (GPtrArray) touching = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_note_free);
  g_autofree char *journal = dup_unmade_state_path ("notes", path);
  g_autofree char *side = dup_side_path (path);

  if (g_str_equal (path, "-") || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return TRUE;

  move_aside (side);
  move_aside (journal);

  for (guint i = 0; i < notes->len; i++)
    if (fnl_note_touches (notes->pdata[i], range))
      {
        FnlNote *copy = fnl_note_copy (notes->pdata[i]);

        copy->is_in_stream = FALSE;
        g_ptr_array_add (touching, copy);
      }

  return touching->len == 0
         || fnl_notes_store (path, (const FnlNote *const *) touching->pdata, touching->len, error);
}

GStrv
fnl_notes_dup_texts (const GPtrArray *notes, FnlRange range)
{
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();

  FNL_PTR_ARRAY_FOREACH (const FnlNote, note, notes)
    if (note->view == NULL && *note->text != '\0' && fnl_note_touches (note, range))
      g_strv_builder_add (texts, note->text);

  return g_strv_builder_end (texts);
}
