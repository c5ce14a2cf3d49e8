/* The data that describes a session as a whole: its format, and details such as the platform. */

#include "config.h"

#include "fnl-part.h"

void
fnl_builder_set_format (FnlBuilder *self, const char *format)
{
  self->session->format = fnl_builder_intern (self, format, -1);
}

void
fnl_builder_set_pair (FnlBuilder *self,
                      FnlPagedArray *pairs,
                      FnlIdMap *by_key,
                      const char *key,
                      const char *value)
{
  FnlKeyValue pair = { fnl_builder_intern (self, key, -1), fnl_builder_intern (self, value, -1) };
  guint64 index = fnl_id_map_lookup (by_key, (guintptr) pair.key);

  if (index == FNL_ID_MAP_MISSING)
    {
      index = pairs->end;
      fnl_paged_array_append (pairs);
      fnl_id_map_insert (by_key, (guintptr) pair.key, index);
    }
  *(FnlKeyValue *) fnl_paged_array_edit (pairs, index) = pair;
}

void
fnl_builder_add_attachment (FnlBuilder *self, const char *key, const char *text)
{
  fnl_paged_array_push (&self->session->attachments, FnlKeyValue,
                        fnl_builder_intern (self, key, -1), fnl_builder_intern (self, text, -1));
}

void
fnl_builder_set_detail (FnlBuilder *self, const char *key, const char *value)
{
  g_return_if_fail (key != NULL && value != NULL);

  fnl_builder_set_pair (self, &self->session->details, &self->details_by_key, key, value);
}

void
fnl_builder_set_number_detail (FnlBuilder *self, const char *key, guint64 value)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, value);

  fnl_builder_set_detail (self, key, text);
}

void
fnl_builder_set_start_date (FnlBuilder *self, guint64 unix_seconds)
{
  if (unix_seconds > 0 && unix_seconds <= G_MAXUINT32)
    {
      g_autoptr (GDateTime) date = g_date_time_new_from_unix_utc ((gint64) unix_seconds);
      g_autofree char *text = g_date_time_format_iso8601 (date);

      fnl_builder_set_detail (self, "Started", text);
    }
}

const char *
fnl_session_find_detail (const FnlSession *self, const char *key)
{
  FNL_FOR_ALL (FnlKeyValue, detail, &self->details)
    if (g_str_equal (detail->key, key))
      return detail->value;

  return NULL;
}

static void
clear_builder (FnlBuilder *self)
{
  fnl_id_map_clear (&self->details_by_key);
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  fnl_builder_move_name (self, &self->session->format);
  fnl_builder_move_keys (self, &self->details_by_key);
}

static const FnlPartArray arrays[] = {
  FNL_ARRAY (details, LIST, FnlKeyValue, key, value),
  FNL_ARRAY (attachments, LIST, FnlKeyValue, key, value),
};

const FnlPart fnl_details_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .clear_builder = clear_builder,
  .forget = forget,
};
