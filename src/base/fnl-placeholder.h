/* Names that Fenceline makes up for what a trace leaves unnamed, such as "Thread 12".
 *
 * They are data like any other name, so the model, saved files and reports hold them in English.
 * Mark one with NC_ ("placeholder", "Thread %u") where it is made, with at most one variable
 * part: a number, or “%s” in these quotation marks. That puts it into the catalogue, where the
 * functions here find it. */

#pragma once

#include <glib.h>

/* A name that is longer than this is never treated as a placeholder. */
#define FNL_MAX_PLACEHOLDER_LENGTH 256

/* The translation of @name, or NULL if that is no placeholder or has none. */
char *fnl_placeholder_translate (const char *name);

/* A name as the window shows it: on one line, and translated if it is a placeholder. */
char *fnl_name_dup_label (const char *name);
