/* The names of files, as the window shows and suggests them. */

#pragma once

#include <gio/gio.h>

/* The last part of the path, fit for a label. */
char *fnl_file_dup_display_name (GFile *file);

/* The folder that holds @file, with "~" for the home folder. */
char *fnl_file_dup_display_folder (GFile *file);

/* A file name's stem, made of @title and @date, such as "Game 2024-05-06 07-08-09". */
char *fnl_dup_dated_name (const char *title, GDateTime *date);
