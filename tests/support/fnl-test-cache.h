/* Looking into the cache of the running test, and damaging it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A recording of @n_spans in the scratch folder. */
char *fnl_test_dup_recording_path (const char *name, guint64 n_spans);

/* Of any kind. */
guint fnl_test_count_cache_files (void);

/* There must be exactly one file. */
char *fnl_test_dup_index_path (void);

/* Flips a bit of it, @fraction of the way through. Sealed chunks come first. */
void fnl_test_damage_index (double fraction);

G_END_DECLS
