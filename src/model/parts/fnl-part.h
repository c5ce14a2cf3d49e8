/* The table of a session's parts. A part is one kind of data, such as flows or counters. Its file
 * holds the builder's functions for that data, and an FnlPart that tells how to keep it. The
 * session, the builder and the archive go through this table, and name no kind of data. */

#pragma once

#include "build/fnl-builder-private.h"
#include "fnl-packings.h"
#include "store/fnl-archive-private.h"

typedef enum
{
  FNL_ARRAY_LIST,      /* stays in the order that the part gives it */
  FNL_ARRAY_SORTED,    /* elements begin with an FnlTime, and are sorted before each snapshot */
  FNL_ARRAY_MOMENTS,   /* sorted, and dropped once their time is before the horizon */
  FNL_ARRAY_INTERVALS, /* elements begin like an FnlRange; sorted, and cut at the horizon */
} FnlArrayKind;

/* A paged array in FnlSession. Listing it in a part is enough to have it initialized, copied,
 * measured, archived and freed, and its interned texts kept alive. */
typedef struct
{
  gsize offset;
  FnlArrayKind kind;
  FnlRecordLayout layout;    /* of an array that is not packed */
  const FnlPacking *packing; /* or NULL */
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

/* A kind of id that a part hands out. A saved range defines only the ids that it uses, and a flight
 * recorder frees the others. */
typedef struct
{
  FnlIdKind kind;
  gboolean is_sparse; /* the ids are the game's own numbers, and not indices below `count` */

  /* The bytes that an id costs besides its name and its data: exactly in one snapshot, and roughly
   * in the builder, its snapshots and a reader's tables together. */
  gsize size_in_snapshot;
  gsize size_in_all;

  /* How many ids exist, vacant ones included. */
  guint64 (*count) (const FnlSession *session);

  /* May be NULL. Marks the ids of other kinds that @id refers to, and returns the id of its own
   * kind that it refers to, or FNL_ID_NONE. */
  guint32 (*follow) (FnlUsage *usage, const FnlSession *session, guint32 id);
} FnlIdType;

/* Any of the functions may be NULL. */
typedef struct
{
  const FnlPartArray *arrays;
  guint n_arrays;
  const FnlIdType *id_types;
  guint n_id_types;

  /* For what the part has in a session besides its arrays. `copy` gets a bitwise copy of a session,
   * and gives it references of its own. */
  void (*copy) (FnlSession *copy, const FnlSession *source);
  void (*clear) (FnlSession *session);
  void (*add_size) (const FnlSession *session, gsize *size);
  void (*archive) (FnlArchive *archive, FnlSession *session);

  /* For fnl_session_get_counts() and fnl_session_fills_tracks(). */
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

  /* Drops what is before @horizon and is not dropped by the kind of its array. */
  void (*drop) (FnlBuilder *builder, FnlTime horizon);

  /* Completes a new @snapshot with what the builder's own session does not hold. */
  void (*publish) (FnlBuilder *builder, FnlSession *snapshot);

  /* A flight recorder frees ids in two steps. `hold` marks the ids that the part needs although no
   * snapshot shows them. `forget` lets go of unused ids, and calls fnl_builder_move_name() for each
   * interned text that the part keeps outside its arrays. */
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
