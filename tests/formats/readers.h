/* What the tests of the decoder and of the JSON and protobuf readers share. */

#pragma once

#include "fnl-error.h"
#include "fnl-test-session.h"
#include "fnl-test.h"

#define DUMP_CONTENT (FNL_DUMP_ALL & ~FNL_DUMP_SUMMARY)

void add_capframex_tests (void);
void add_capture_sample_tests (void);
void add_chrome_sample_tests (void);
void add_chrome_tests (void);
void add_csv_form_tests (void);
void add_csv_reader_tests (void);
void add_csv_sample_tests (void);
void add_decoder_tests (void);
void add_format_table_tests (void);
void add_frame_timeline_tests (void);
void add_generation_tests (void);
void add_json_tests (void);
void add_load_tests (void);
void add_o3de_tests (void);
void add_perfetto_sample_tests (void);
void add_perfetto_tests (void);
void add_vma_tests (void);

/* In the JSON of tests, an apostrophe stands for a quote. */
char *dup_json (const char *text);

/* @text gives the session @dump, however it is cut into chunks. */
void assert_json_reads_as (const char *text, const char *dump);
void assert_reads_as (gconstpointer data, gsize size, const char *dump);

/* @text fails with @code and a message that holds @part. */
void assert_json_fails (const char *text, FnlError code, const char *part);

/* Cut at any byte, the input fails or gives no fewer things than a shorter piece did. */
void assert_survives_cuts (gconstpointer data, gsize size);

/* Without its last byte @text is read as truncated, and it survives any other cut. */
void assert_cut_json_is_kept (const char *text);

void assert_sample_chunks_change_nothing (const char *relative_path);

GByteArray *compress_gzip (gconstpointer data, gsize size);
GByteArray *compress_zlib (gconstpointer data, gsize size);
GByteArray *compress_zstd (gconstpointer data, gsize size);

typedef struct
{
  guint64 count;
  FnlTime total;
  FnlRange extent;
} SpanTotals;

#define KIND_BIT(kind) (1U << (kind))

/* Of the spans that ended, on tracks of these @kinds. @name may be NULL for all. */
SpanTotals total_spans (const FnlSession *session, guint kinds, const char *name);

guint64 count_problems (const FnlSession *session, const char *code);

/* Holds the spans on tracks of @kinds against the "top5" of a sample's @expected values. */
void assert_top_timers (const FnlSession *session, guint kinds, JsonObject *expected);

typedef void (*SampleCheckFunc) (const FnlSession *session, const char *name, JsonObject *expected);

/* Loads each Perfetto trace, or each JSON one, of a folder of samples. */
void check_trace_samples (const char *folder, gboolean are_protobuf, SampleCheckFunc check);

gint64 get_sum (JsonObject *expected, const char *first, const char *second);

#define assert_expected(value, expected, key)                                                      \
  g_assert_cmpint ((gint64) (value), ==, json_object_get_int_member (expected, key))
