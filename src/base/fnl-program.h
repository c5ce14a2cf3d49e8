/* The files that come with the running program, in a build tree or under any prefix. */

#pragma once

#include <glib.h>

/* Finds a file at @built, relative to the top of the build tree, or at @installed, relative to the
 * prefix. Returns NULL if it is in neither place. */
char *fnl_program_find_file (const char *built, const char *installed);

/* Sets the user's locale, and points gettext at the translations that come with the program. */
void fnl_program_init_locale (void);
