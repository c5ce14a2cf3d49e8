/* Moves values to a store, or back. One walk over a session does both, so the two cannot disagree:
 * each call writes what its argument points to, or fills that in. After a failure what is filled in
 * is empty, so a walk needs no checks of its own. */

#pragma once

#include "fnl-interner.h"
#include "spans/fnl-row.h"

G_BEGIN_DECLS

typedef struct _FnlArchive FnlArchive;

/* A struct whose only pointers are interned texts. */
typedef struct
{
  gsize size;
  guint32 texts; /* FNL_RECORD_TEXT() of each */
} FnlRecordLayout;

#define FNL_RECORD_TEXT(Type, member) (1U << (offsetof (Type, member) / sizeof (char *)))

FnlArchive *fnl_archive_new_for_saving (FnlStore *store);
gboolean fnl_archive_finish_saving (FnlArchive *self, guint64 key);

/* Texts go into @names. */
FnlArchive *fnl_archive_new_for_restoring (FnlStore *store,
                                           const FnlBlob *root,
                                           FnlInterner *names);

/* Whether all was read, and intact. Sealed chunks count only if it @verifies_chunks. */
gboolean fnl_archive_finish_restoring (FnlArchive *self, gboolean verifies_chunks);

void fnl_archive_free (FnlArchive *self);
gboolean fnl_archive_is_restoring (const FnlArchive *self);

void fnl_archive_data (FnlArchive *self, gpointer data, gsize size);
#define fnl_archive_value(self, pointer) fnl_archive_data (self, pointer, sizeof *(pointer))

/* Returns @count, or the one that was saved. */
guint64 fnl_archive_count (FnlArchive *self, guint64 count);

/* It may be NULL. */
void fnl_archive_text (FnlArchive *self, const char **text);

void fnl_archive_record (FnlArchive *self, gpointer record, FnlRecordLayout layout);

/* What these three fill in must be empty or zeroed. None may have dropped anything. */
void fnl_archive_array (FnlArchive *self, FnlPagedArray *array, FnlRecordLayout layout);
void fnl_archive_heap (FnlArchive *self, FnlBlobArena *heap);
void fnl_archive_row (FnlArchive *self, FnlRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlArchive, fnl_archive_free)

G_END_DECLS
