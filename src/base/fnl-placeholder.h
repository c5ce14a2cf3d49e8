/* Placeholders: names that Fenceline makes up for things that a trace leaves unnamed, such as
 * "Thread 12".
 *
 * The model, saved files and reports hold them in English, and the functions here translate them
 * for display. Mark one with NC_ ("placeholder", "Thread %u") where it is made, so that it gets
 * into the message catalogue. It may have one variable part: a number, or “%s” in these quotation
 * marks. */

#pragma once

#include <glib.h>

/* A name that is longer than this is never treated as a placeholder. */
#define FNL_MAX_PLACEHOLDER_LENGTH 256

/* The translation of @name, or NULL if it is not a placeholder or has no translation. */
char *fnl_placeholder_translate (const char *name);

/* A name as the window shows it: on one line, and translated if it is a placeholder. */
char *fnl_name_dup_label (const char *name);
