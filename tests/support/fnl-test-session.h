/* For the tests of readers: loading from memory, and sessions as text. */

#pragma once

#include "fnl-decoder.h"
#include "io/fnl-inflater.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_DUMP_SUMMARY = 1 << 0, /* format, extent, details */
  FNL_DUMP_TRACKS = 1 << 1,  /* spans, instants, GPU work and fence markers */
  FNL_DUMP_FRAMES = 1 << 2,
  FNL_DUMP_MARKERS = 1 << 3, /* bookmarks and the log */
  FNL_DUMP_COUNTERS = 1 << 4,
  FNL_DUMP_FLOWS = 1 << 5,
  FNL_DUMP_TASKS = 1 << 6,
  FNL_DUMP_FRAME_STATS = 1 << 7,
  FNL_DUMP_PASSES = 1 << 8,
  FNL_DUMP_MEMORY = 1 << 9,
  FNL_DUMP_PROBLEMS = 1 << 10, /* and gaps */
  FNL_DUMP_SAMPLES = 1 << 11,
  FNL_DUMP_ALL = (1 << 12) - 1,
} FnlDumpParts;

/* One line for each thing, with names in place of ids, and tracks and counters sorted. */
char *fnl_test_dump_session (const FnlSession *session, FnlDumpParts parts);

/* Fails at the first line of the dumps that differs. */
void fnl_test_assert_same_session (const FnlSession *a, const FnlSession *b, FnlDumpParts parts);

/* An inflater that feeds @decoder, or NULL if @data is not compressed. */
FnlInflater *fnl_test_inflater_new (gconstpointer data, gsize size, FnlDecoder *decoder);

/* Feeds a decoder chunks of random sizes, each in an allocation of its own so that ASan sees a read
 * past its end. A @seed of 0 feeds all at once. */
FnlSession *fnl_test_decode (gconstpointer data, gsize size, guint32 seed, GError **error);
FnlSession *fnl_test_decode_in_chunks (gconstpointer data,
                                       gsize size,
                                       const FnlReadOptions *options,
                                       guint32 seed,
                                       GError **error);

/* The same for text that must be readable. */
FnlSession *fnl_test_decode_text (const char *text);

/* Feeds a decoder with those @options all at once. */
FnlSession *fnl_test_decode_with_options (gconstpointer data,
                                          gsize size,
                                          const FnlReadOptions *options,
                                          GError **error);

/* Loads a sample that must be readable. NULL after a skip. */
FnlSession *fnl_test_load_sample (const char *relative_path);
FnlSession *fnl_test_load_sample_with_options (const char *relative_path,
                                               const FnlReadOptions *options);

/* With each of @n_seeds ways to cut it into chunks, the input gives the same session. */
void fnl_test_assert_chunks_change_nothing (gconstpointer data, gsize size, guint n_seeds);

/* Lets the fuzzer start from a small fixture, when build-aux/fuzz runs the tests for that. The
 * functions above that want readable input do so by themselves. */
void fnl_test_offer_fuzz_seed (gconstpointer data, gsize size);

/* The problem with that code, or NULL. */
const FnlProblem *fnl_test_find_problem (const FnlSession *session, const char *code);

G_END_DECLS
