/* The arguments of a span or an instant: typed values under keys, packed into bytes. */

#pragma once

#include "fnl-blob-arena.h"
#include "fnl-model-types.h"

typedef enum
{
  FNL_STATISTIC_VERTICES,
  FNL_STATISTIC_PRIMITIVES,
  FNL_STATISTIC_VERTEX_INVOCATIONS,
  FNL_STATISTIC_RASTERIZED_PRIMITIVES,
  FNL_STATISTIC_RENDERED_PRIMITIVES,
  FNL_STATISTIC_PIXEL_INVOCATIONS,
  FNL_STATISTIC_COMPUTE_INVOCATIONS,
  FNL_N_STATISTICS,
} FnlStatistic;

typedef struct
{
  guint64 counts[FNL_N_STATISTICS];
} FnlPipelineStatistics;

typedef enum
{
  FNL_ARG_STRING,
  FNL_ARG_JSON, /* text that is a JSON value: an object, an array, true, false or null */
  FNL_ARG_INT,
  FNL_ARG_UINT,
  FNL_ARG_DOUBLE,
  /* FRAME and STATISTICS describe GPU passes, and have an empty key. */
  FNL_ARG_FRAME,      /* int_value: the number of the frame that submitted the pass */
  FNL_ARG_STATISTICS, /* a pass's pipeline statistics, without those of its nested passes */
} FnlArgType;

typedef struct
{
  FnlArgType type;
  gboolean was_mended; /* invalid UTF-8 in the key or the text was replaced */
  const char *key;
  union
  {
    const char *text;
    gint64 int_value;
    guint64 uint_value;
    double double_value;
    FnlPipelineStatistics statistics;
  };
} FnlArg;

/* A view of packed arguments. The bytes from fnl_args_add_int() and the like may be copied and
 * concatenated. Arguments in a session's FnlBlobArena contain back-references, so copy them only
 * with fnl_args_join() or fnl_args_store(). */
typedef struct
{
  const guint8 *data;
  gsize size;
} FnlArgs;

#define FNL_NO_ARGS ((FnlArgs){ NULL, 0 })

/* Keys and texts may hold any bytes; a length of -1 means up to the NUL. */
void fnl_args_add_string (GByteArray *args,
                          const char *key,
                          gssize key_length,
                          const char *text,
                          gssize text_length);
void fnl_args_add_json (GByteArray *args,
                        const char *key,
                        gssize key_length,
                        const char *text,
                        gssize text_length);
void fnl_args_add_int (GByteArray *args, const char *key, gssize key_length, gint64 value);
void fnl_args_add_uint (GByteArray *args, const char *key, gssize key_length, guint64 value);
void fnl_args_add_double (GByteArray *args, const char *key, gssize key_length, double value);
void fnl_args_add_frame (GByteArray *args, gint64 frame);
void fnl_args_add_statistics (GByteArray *args, const FnlPipelineStatistics *statistics);

static inline FnlArgs
fnl_args_view (const GByteArray *args)
{
  return (FnlArgs){ args->data, args->len };
}

/* Copies @args into @chunk. */
FnlArgs fnl_args_keep (FnlArgs args, GStringChunk *chunk);

/* The arguments of @first followed by those of @second. The result may point into @scratch. */
FnlArgs fnl_args_join (FnlArgs first, FnlArgs second, GByteArray *scratch);

/* Copies @args, which may come from any arena, into a new entry of @heap. */
FnlBlobRef fnl_args_store (FnlArgs args, FnlBlobArena *heap, FnlTime time);

/* Appends @args to the entry @ref of @heap. Returns FALSE unless that is the last entry and has
 * room. */
gboolean fnl_args_extend (FnlArgs args, FnlBlobArena *heap, FnlBlobRef ref, FnlTime time);

/* Takes the first argument off @args. FALSE when there is none. */
gboolean fnl_args_next (FnlArgs *args, FnlArg *arg);

/* Finds the first argument of @type. Returns FALSE if there is none. */
gboolean fnl_args_find (FnlArgs args, FnlArgType type, FnlArg *arg);

/* Lists the arguments (FnlArg) for display. If a key is repeated, its last value wins. */
GArray *fnl_args_list (FnlArgs args);

/* The value as a double, or NAN if it is not a number. */
double fnl_arg_get_number (const FnlArg *arg);

/* The value as text for display, or NULL for FNL_ARG_STATISTICS. */
char *fnl_arg_dup_text (const FnlArg *arg);

/* The translated title of @statistic. */
const char *fnl_statistic_get_title (FnlStatistic statistic);

/* Finds the first argument in which invalid UTF-8 was replaced. */
gboolean fnl_args_find_mended (FnlArgs args, FnlArg *arg);
