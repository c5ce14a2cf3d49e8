/* Makes up Tracy's bytes for tests and benchmarks, and checks sessions against the samples'
 * expected values. */

#pragma once

#include "fnl-test-session.h"
#include "fnl-test.h"

G_BEGIN_DECLS

void fnl_test_tracy_put (GByteArray *bytes, guint64 value, gsize size);

/* Appends the words of @script, which may be NULL. "7" is a number of 8 bytes, "7:2" one of 2, and
 * "1.5" and "1.5:4" are a double and a float. "'a b'" is a text after its length in 8 bytes, "'a
 * b':2" after its length in 2, and with ":0" it has none. In a text, "|" stands for a NUL. */
void fnl_test_tracy_append (GByteArray *bytes, const char *script);

/* The sections of a .tracy file of version 0.14, as scripts. Those that are NULL are empty. */
typedef struct
{
  const char *version; /* three bytes; it changes nothing else */
  const char *host;
  const char *crash;
  const char *frames;
  const char *const *texts; /* the pointer to each is its index plus 1 */
  const char *thread_names; /* each is a thread and a pointer */
  const char *sources;      /* location -1 is the first */
  const char *locks;
  const char *messages;
  const char *extras;
  const char *threads;
  const GByteArray *more_threads; /* follows `threads` */
  const char *gpu;
  const char *plots;
  const char *memory;
  const char *stacks;
  const char *stack_frames;
  const char *turns;
  const char *source_files;
} FnlTestTracyFile;

/* A script for a source location whose name is the text of that @index, counted from 0. */
#define FNL_TEST_TRACY_SOURCE(index) " " #index " 3:1 0 0:1 0 0:1 0:4 0:4 "

GByteArray *fnl_test_tracy_new_content (const FnlTestTracyFile *file);

/* Compresses @content in records of @record_size. With 0 @n_streams it has the old header. */
GByteArray *fnl_test_tracy_compress (const GByteArray *content,
                                     gboolean is_zstd,
                                     guint n_streams,
                                     gsize record_size);

/* Checks the zones and GPU zones of @session against "zones_by_name" and "gpu_zones_by_name". */
void fnl_test_tracy_assert_zones (const FnlSession *session, JsonObject *expected);

G_END_DECLS
