/* Saves values to an FnlStore, or restores them. The same code does both, so the two cannot
 * disagree: each call either saves what its argument points to, or fills it in. After a failure
 * every value is restored as empty, so callers need no error checks. */

#pragma once

#include "spans/fnl-row.h"

typedef struct _FnlArchive FnlArchive;

/* Describes a struct whose only pointers are interned strings. */
typedef struct
{
  gsize size;
  guint32 texts; /* bit N is set if the struct's Nth pointer-sized word is an interned string */
} FnlRecordLayout;

/* Expands to `macro (Type, member)` for each of up to 20 members. A macro cannot call itself, so
 * each step leaves the next unexpanded, and FNL_RESCAN makes the preprocessor look again. */
#define FNL_MAP(macro, Type, ...)                                                                  \
  FNL_RESCAN (FNL_RESCAN (FNL_RESCAN (FNL_MAP_STEP (macro, Type, __VA_ARGS__))))
#define FNL_MAP_STEP(macro, Type, member, ...)                                                     \
  macro (Type, member) __VA_OPT__ (FNL_MAP_NEXT FNL_PARENTHESES (macro, Type, __VA_ARGS__))
#define FNL_MAP_NEXT() FNL_MAP_STEP
#define FNL_PARENTHESES ()
#define FNL_RESCAN(...)                                                                            \
  FNL_SCAN (FNL_SCAN (FNL_SCAN (FNL_SCAN (FNL_SCAN (FNL_SCAN (__VA_ARGS__))))))
#define FNL_SCAN(...) __VA_ARGS__

#define FNL_MEMBER_DECLARATION(Type, member) __typeof__ (((Type *) 0)->member) member;
#define FNL_MEMBER_TEXT_BIT(Type, member)                                                          \
  | _Generic(((Type *) 0)->member, const char * : 1U, default : 0U)                                \
          << offsetof (Type, member) / sizeof (char *)

/* Fails the build unless the members, given in order, fill @Type. Put it beside code that saves a
 * struct member by member, so that a new member is not left out. */
#define FNL_ASSERT_MEMBERS(Type, ...)                                                              \
  _Static_assert(sizeof (Type)                                                                     \
                     == sizeof (struct { FNL_MAP (FNL_MEMBER_DECLARATION, Type, __VA_ARGS__) }),   \
                 "a member of " #Type " is not archived")

/* The initialiser of an FnlRecordLayout, from a struct's type and all its members in order. It
 * finds the strings among them, and fails the build if a member is missing. */
#define FNL_LAYOUT(Type, ...)                                                                      \
  {                                                                                                \
    sizeof (union {                                                                                \
      Type record;                                                                                 \
      FNL_ASSERT_MEMBERS (Type, __VA_ARGS__);                                                      \
    }),                                                                                            \
        0 FNL_MAP (FNL_MEMBER_TEXT_BIT, Type, __VA_ARGS__)                                         \
  }

/* An FnlRecordLayout expression for a type without strings: a number, or a struct of numbers. */
#define FNL_PLAIN_LAYOUT(Type) ((FnlRecordLayout){ sizeof (Type) })

gboolean fnl_archive_is_restoring (const FnlArchive *self);

void fnl_archive_data (FnlArchive *self, gpointer data, gsize size);
#define fnl_archive_value(self, pointer) fnl_archive_data (self, pointer, sizeof *(pointer))

/* Archives a count. Returns @count when saving, and the saved count when restoring. */
guint64 fnl_archive_count (FnlArchive *self, guint64 count);

/* Saves or restores an interned string, which may be NULL. */
void fnl_archive_text (FnlArchive *self, const char **text);

void fnl_archive_record (FnlArchive *self, gpointer record, FnlRecordLayout layout);

/* When saving, writes @bytes as a blob of their own. When restoring, returns the saved bytes. */
GBytes *fnl_archive_bytes (FnlArchive *self, GBytes *bytes);

/* To be restored, an array, arena or row must be empty or zeroed. To be saved, it must not have
 * dropped any elements. */
void fnl_archive_array (FnlArchive *self, FnlPagedArray *array, FnlRecordLayout layout);
void fnl_archive_packed_array (FnlArchive *self, FnlPagedArray *array, const FnlPacking *packing);
void fnl_archive_heap (FnlArchive *self, FnlBlobArena *heap);
void fnl_archive_row (FnlArchive *self, FnlRow *row);

/* Saves or restores @bytes, which @store and @blob locate if they are already in a store. Restoring
 * sets all three, and maps the bytes without checking them, so verify them before use. */
void fnl_archive_unverified (FnlArchive *self, GBytes **bytes, FnlStore **store, FnlBlob *blob);

/* Archives the length of a C array. When restoring, it also allocates the array, zeroed. Saving
 * writes nothing to the session, as other threads may be reading it. */
#define FNL_ARCHIVE_LENGTH(archive, elements, length)                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    fnl_archive_value (archive, &(length));                                                        \
    if (fnl_archive_is_restoring (archive))                                                        \
      (elements) = g_new0 (__typeof__ (*(elements)), length);                                      \
  }                                                                                                \
  G_STMT_END
