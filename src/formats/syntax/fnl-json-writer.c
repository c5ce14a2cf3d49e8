#include "config.h"

#include "fnl-json-writer.h"

#include "fnl-json-text.h"

static void
begin_line (FnlJsonWriter *self)
{
  g_string_append_c (self->text, '\n');
  for (guint i = 0; i < self->depth && !self->is_compact; i++)
    g_string_append (self->text, "  ");
}

static void
begin_entry (FnlJsonWriter *self)
{
  if (self->has_members)
    g_string_append_c (self->text, ',');

  if (self->depth > 0 && self->open[self->depth - 1].layout == FNL_JSON_LINES)
    begin_line (self);
  else if (self->has_members && !self->is_compact)
    g_string_append_c (self->text, ' ');

  self->has_members = TRUE;
}

void
fnl_json_add_key (FnlJsonWriter *self, FnlSlice key)
{
  begin_entry (self);
  fnl_json_append_string (self->text, key);
  g_string_append (self->text, self->is_compact ? ":" : ": ");
  self->has_key = TRUE;
}

GString *
fnl_json_begin_value (FnlJsonWriter *self, const char *key)
{
  if (key != NULL)
    fnl_json_add_key (self, fnl_slice (key));
  else if (!self->has_key)
    begin_entry (self);

  self->has_key = FALSE;

  return self->text;
}

static void
begin_container (FnlJsonWriter *self, const char *key, const char *brackets, FnlJsonLayout layout)
{
  g_assert (self->depth < FNL_JSON_WRITER_MAX_DEPTH);

  fnl_json_begin_value (self, key);
  g_string_append_c (self->text, brackets[0]);
  self->open[self->depth].closing_bracket = brackets[1];
  self->open[self->depth++].layout = layout;
  self->has_members = FALSE;
}

void
fnl_json_begin_object (FnlJsonWriter *self, const char *key, FnlJsonLayout layout)
{
  begin_container (self, key, "{}", layout);
}

void
fnl_json_begin_array (FnlJsonWriter *self, const char *key, FnlJsonLayout layout)
{
  begin_container (self, key, "[]", layout);
}

void
fnl_json_end (FnlJsonWriter *self)
{
  g_assert (self->depth > 0);

  if (self->open[--self->depth].layout == FNL_JSON_LINES && self->has_members)
    begin_line (self);

  g_string_append_c (self->text, self->open[self->depth].closing_bracket);
  self->has_members = TRUE;

  if (self->depth == 0 && !self->is_compact)
    g_string_append_c (self->text, '\n');
}

void
fnl_json_add_string (FnlJsonWriter *self, const char *key, const char *text)
{
  g_autofree char *valid = g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  fnl_json_append_string (fnl_json_begin_value (self, key), fnl_slice (valid ?: text));
}

void
fnl_json_add_int (FnlJsonWriter *self, const char *key, gint64 value)
{
  g_string_append_printf (fnl_json_begin_value (self, key), "%" G_GINT64_FORMAT, value);
}

void
fnl_json_add_uint (FnlJsonWriter *self, const char *key, guint64 value)
{
  g_string_append_printf (fnl_json_begin_value (self, key), "%" G_GUINT64_FORMAT, value);
}

void
fnl_json_add_boolean (FnlJsonWriter *self, const char *key, gboolean value)
{
  g_string_append (fnl_json_begin_value (self, key), value ? "true" : "false");
}

void
fnl_json_add_double (FnlJsonWriter *self, const char *key, double value)
{
  fnl_json_append_double (fnl_json_begin_value (self, key), value);
}
