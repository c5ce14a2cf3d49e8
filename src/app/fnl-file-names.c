#include "config.h"

#include "fnl-file-names.h"

#include "fnl-text.h"

char *
fnl_file_dup_display_name (GFile *file)
{
  g_autofree char *path = g_file_get_parse_name (file);
  g_autofree char *name = g_filename_display_basename (g_file_peek_path (file) ?: path);

  return fnl_text_dup_printable (name);
}

char *
fnl_file_dup_display_folder (GFile *file)
{
  g_autoptr (GFile) home = g_file_new_for_path (g_get_home_dir ());
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autofree char *relative = NULL;
  g_autofree char *path = NULL;
  g_autofree char *name = NULL;

  if (folder == NULL)
    return g_strdup ("");

  if (g_file_equal (folder, home))
    return g_strdup ("~");

  relative = g_file_get_relative_path (home, folder);
  path = relative != NULL ? g_build_filename ("~", relative, NULL) : g_file_get_parse_name (folder);
  name = g_filename_display_name (path);

  return fnl_text_dup_printable (name);
}

char *
fnl_dup_dated_name (const char *title, GDateTime *date)
{
  g_autofree char *text = g_date_time_format (date, "%F %H-%M-%S");

  return g_strdelimit (g_strconcat (title, " ", text, NULL), "/", '-');
}
