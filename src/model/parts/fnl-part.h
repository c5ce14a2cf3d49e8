/* The table of a session's parts. A part is one kind of data, such as flows or counters. Its file
 * holds the builder's functions for that data, and an FnlPart that tells how to store it. The
 * session, the builder and the cache loop over this table, and so need not know each kind of
 * data. */

#pragma once

#include "build/fnl-builder-private.h"
#include "fnl-packings.h"
#include "store/fnl-archive-private.h"

typedef enum
{
  FNL_ARRAY_LIST,    /* never sorted or dropped automatically */
  FNL_ARRAY_SORTED,  /* elements begin with an FnlTime, and are sorted before each snapshot */
  FNL_ARRAY_MOMENTS, /* sorted by time; a flight recorder drops the elements that are too old */
  /* Elements begin with a start and an end. They are sorted, and a flight recorder drops or clips
   * the old ones. */
  FNL_ARRAY_INTERVALS,
} FnlArrayKind;

/* Describes a paged array in FnlSession. Listing it in a part is enough to have it initialised,
 * copied, measured, cached and freed, and its interned strings kept alive. */
typedef struct
{
  gsize offset;
  FnlArrayKind kind;
  FnlRecordLayout layout;    /* used only if the array is not packed */
  const FnlPacking *packing; /* NULL if the array is not packed */
} FnlPartArray;

/* The arguments after @kind are those of FNL_LAYOUT(). */
#define FNL_ARRAY(member, kind, ...)                                                               \
  {                                                                                                \
    offsetof (FnlSession, member), FNL_ARRAY_##kind, FNL_LAYOUT (__VA_ARGS__)                      \
  }

#define FNL_PACKED_ARRAY(member, kind, element_packing)                                            \
  {                                                                                                \
    offsetof (FnlSession, member), FNL_ARRAY_##kind, .packing = &(element_packing)                 \
  }

/* Describes a kind of id that a part allocates. Saving a range writes only the ids in use, and a
 * flight recorder frees the others. */
typedef struct
{
  FnlIdKind kind;
  gboolean is_sparse; /* the ids are the game's own numbers, and not dense array indices */

  /* The memory cost of one id, without its name and data. `size_in_snapshot` is exact for one
   * snapshot. `size_in_all` is an estimate for the builder, its snapshots and a reader's tables
   * together. */
  gsize size_in_snapshot;
  gsize size_in_all;

  /* How many ids exist, including freed ones that await reuse. */
  guint64 (*count) (const FnlSession *session);

  /* Optional. Marks in @usage the ids of other kinds that @id refers to. Returns the id of the same
   * kind that @id refers to, such as a stack's caller, or FNL_ID_NONE. */
  guint32 (*follow) (FnlUsage *usage, const FnlSession *session, guint32 id);
} FnlIdType;

/* The arrays, id types and callbacks of one part. Any callback may be NULL. */
typedef struct
{
  const FnlPartArray *arrays;
  guint n_arrays;
  const FnlIdType *id_types;
  guint n_id_types;

  /* These four handle the part's session data that is not in `arrays`. `copy` gets a bitwise copy
   * of a session, and must give it references of its own. */
  void (*copy) (FnlSession *copy, const FnlSession *source);
  void (*clear) (FnlSession *session);
  void (*add_size) (const FnlSession *session, gsize *size);
  void (*archive) (FnlArchive *archive, FnlSession *session);

  /* The part's share of fnl_session_get_counts() and fnl_session_fills_tracks(). */
  void (*add_counts) (const FnlSession *session, FnlSessionCounts *counts);
  gboolean (*fills_tracks) (const FnlSession *session);

  /* Marks the ids that the part's data in @range refers to. */
  void (*add_usage) (FnlUsage *usage, const FnlSession *session, FnlRange range);

  /* Set up and free the part's members of FnlBuilder. */
  void (*init_builder) (FnlBuilder *builder);
  void (*clear_builder) (FnlBuilder *builder);

  /* Runs once when the input has ended, before the last snapshot. */
  void (*finish) (FnlBuilder *builder);

  /* Runs before each snapshot, ahead of the sorting of the part's arrays. */
  void (*update) (FnlBuilder *builder);

  /* Drops the data before @horizon, except what an array's FnlArrayKind drops automatically. */
  void (*drop) (FnlBuilder *builder, FnlTime horizon);

  /* Adds to a new @snapshot the data kept outside the builder's own session, such as tracks. */
  void (*publish) (FnlBuilder *builder, FnlSession *snapshot);

  /* A flight recorder frees ids in two steps. `hold` marks the ids that the part still needs
   * although no snapshot refers to them. `forget` frees the unused ids, and calls
   * fnl_builder_move_name() for each interned string that the part keeps outside its arrays. */
  void (*hold) (FnlBuilder *builder, FnlUsage *usage);
  void (*forget) (FnlBuilder *builder, FnlUsage *usage);
} FnlPart;

/* Ends with NULL. */
extern const FnlPart *const fnl_parts[];

const FnlIdType *fnl_id_kind_get_type (FnlIdKind kind);

#define FNL_FOR_PARTS(part)                                                                        \
  for (const FnlPart *const *next_ = fnl_parts, *part; (part = *next_) != NULL; next_++)

#define FNL_FOR_ARRAYS(array, part)                                                                \
  for (const FnlPartArray *array = (part)->arrays;                                                 \
       array != NULL && array < (part)->arrays + (part)->n_arrays; array++)

/* Calls @func in every part that has it, in the order of the table. */
#define FNL_CALL_PARTS(func, ...)                                                                  \
  FNL_FOR_PARTS (part)                                                                             \
    if (part->func != NULL)                                                                        \
  part->func (__VA_ARGS__)

static inline FnlPagedArray *
fnl_session_get_array (const FnlSession *session, const FnlPartArray *array)
{
  return G_STRUCT_MEMBER_P (session, array->offset);
}
