/* Saves and restores packed arrays. The packed bits of each full page are one blob of the store,
 * and stay mapped after restoring. */

#include "config.h"

#include "fnl-archive-private.h"

static FnlRecordLayout
get_layout (const FnlPacking *packing)
{
  FnlRecordLayout layout = { packing->element_size };

  for (guint i = 0; i < packing->n_members; i++)
    if (packing->members[i].kind == FNL_MEMBER_TEXT)
      layout.texts |= 1U << packing->members[i].offset / sizeof (char *);

  return layout;
}

static void
archive_page (FnlArchive *self, FnlPackedPage *page)
{
  GBytes *restored = fnl_archive_bytes (self, page->bytes);

  if (restored != NULL)
    {
      page->bytes = restored;
      page->rows = g_bytes_get_data (restored, NULL);
    }

  fnl_archive_value (self, &page->row_size);
  fnl_archive_data (self, page->columns, page->n_columns * sizeof (FnlPackedColumn));
  FNL_ARCHIVE_LENGTH (self, page->texts, page->n_texts);
  for (guint i = 0; i < page->n_texts; i++)
    fnl_archive_text (self, &page->texts[i]);
}

static void
save_array (FnlArchive *self, const FnlPagedArray *source, const FnlPacking *packing)
{
  g_autofree gpointer element = NULL;
  g_auto (FnlPagedArray) array = { 0 };
  guint64 index = 0;

  if (fnl_archive_count (self, source->end) == 0)
    return;

  fnl_paged_array_init_copy (&array, source);
  fnl_paged_array_pack (&array);
  for (; index + FNL_PAGE_LENGTH <= array.end; index += FNL_PAGE_LENGTH)
    archive_page (self,
                  (FnlPackedPage *) fnl_page_get_packed (fnl_paged_array_get_page (&array, index)));

  element = g_malloc (packing->element_size);
  for (; index < array.end; index++)
    fnl_archive_record (self, fnl_paged_array_read (&array, index, element), get_layout (packing));
}

static gboolean
restore_page (FnlArchive *self, FnlPagedArray *array)
{
  g_autofree FnlPackedPage *page = g_malloc0 (fnl_packed_page_get_struct_size (array->packing));
  gboolean is_restored;

  page->n_columns = array->packing->n_members;
  archive_page (self, page);
  is_restored = page->bytes != NULL;
  if (is_restored)
    fnl_paged_array_append_page (array, page);
  fnl_packed_page_clear (page);

  return is_restored;
}

static void
restore_array (FnlArchive *self, FnlPagedArray *array, const FnlPacking *packing)
{
  guint64 count = fnl_archive_count (self, 0);

  fnl_paged_array_init_packed (array, packing);
  while (array->end + FNL_PAGE_LENGTH <= count)
    if (!restore_page (self, array))
      return;

  while (array->end < count)
    fnl_archive_record (self, fnl_paged_array_append (array), get_layout (packing));
}

void
fnl_archive_packed_array (FnlArchive *self, FnlPagedArray *array, const FnlPacking *packing)
{
  g_assert (array->first == 0);

  if (fnl_archive_is_restoring (self))
    restore_array (self, array, packing);
  else
    save_array (self, array, packing);
}
