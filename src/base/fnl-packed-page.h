/* A page of structs, with each member cut down to the bits that it needs in that page.
 *
 * Each member is a column of signed numbers, stored as codes. The code 0 stands for the column's
 * least number, and the other codes count up from its second least. So a value for "none", such as
 * FNL_TIME_NONE or an id with all bits set, does not widen the column. The codes of one struct lie
 * side by side in a row, so that reading it touches little memory. */

#pragma once

#include <glib.h>
#include <string.h>

typedef enum
{
  FNL_MEMBER_32_BITS,
  FNL_MEMBER_64_BITS,
  FNL_MEMBER_TEXT, /* a `const char *` that the struct does not own */
} FnlMemberKind;

typedef struct
{
  guint8 offset;
  guint8 kind; /* FnlMemberKind */
} FnlMember;

/* How to pack a type of struct. Bytes that belong to no member are not kept. */
typedef struct
{
  guint element_size;
  guint n_members;
  const FnlMember *members;
} FnlPacking;

/* The initializer of an FnlMember. It compiles only if @member is a string or an integer of 32 or
 * 64 bits. */
#define FNL_MEMBER(Type, member)                                                                     \
  {                                                                                                  \
    offsetof (Type, member), _Generic(((Type *) 0)->member, const char *                           \
                                      : FNL_MEMBER_TEXT, gint32                                    \
                                      : FNL_MEMBER_32_BITS, guint32                                \
                                      : FNL_MEMBER_32_BITS, gint64                                 \
                                      : FNL_MEMBER_64_BITS, guint64                                \
                                      : FNL_MEMBER_64_BITS) \
  }

/* The initializer of a static FnlPacking, from an array of FnlMember. */
#define FNL_PACKING(Type, members)                                                                 \
  {                                                                                                \
    sizeof (Type), G_N_ELEMENTS (members), members                                                 \
  }

/* The packing for elements that are single 64-bit numbers. */
extern const FnlPacking fnl_number_packing;

typedef struct
{
  guint64 least;
  guint64 base; /* a code other than 0 stands for `base` + code */
  guint64 mask;
  guint16 byte; /* the offset of the column's first byte in a row */
  guint8 shift;
  FnlMember member;
} FnlPackedColumn;

typedef struct
{
  const guint8 *rows; /* the data of `bytes`; it has no pointers, so it may be mapped from a file */
  guint32 row_size;
  guint16 n_columns;
  guint16 n_texts;
  const char **texts; /* the strings that FNL_MEMBER_TEXT columns refer to by index */
  GBytes *bytes;
  FnlPackedColumn columns[];
} FnlPackedPage;

static inline gsize
fnl_packed_page_get_struct_size (const FnlPacking *packing)
{
  return sizeof (FnlPackedPage) + packing->n_members * sizeof (FnlPackedColumn);
}

#define FNL_PAGE_LENGTH 512

/* Packs FNL_PAGE_LENGTH @elements. */
void fnl_packed_page_init (FnlPackedPage *self, const FnlPacking *packing, gconstpointer elements);
void fnl_packed_page_init_copy (FnlPackedPage *self, const FnlPackedPage *source);
void fnl_packed_page_clear (FnlPackedPage *self);

/* The memory that @self holds outside its struct. */
gsize fnl_packed_page_get_data_size (const FnlPackedPage *self);

static inline guint64
fnl_packed_column_decode (const FnlPackedColumn *column, const guint8 *row)
{
  guint64 code;

  memcpy (&code, row + column->byte, sizeof code);
  code = GUINT64_FROM_LE (code) >> column->shift & column->mask;

  return code != 0 ? column->base + code : column->least;
}

/* Unpacks the struct at index @slot of the page into @element. */
void fnl_packed_page_read (const FnlPackedPage *self, guint slot, gpointer element);

/* The member of @element that @member describes, as a signed number. */
static inline gint64
fnl_member_get (FnlMember member, gconstpointer element)
{
  if (member.kind == FNL_MEMBER_TEXT)
    return (gintptr) G_STRUCT_MEMBER (const char *, element, member.offset);

  return member.kind == FNL_MEMBER_32_BITS ? G_STRUCT_MEMBER (gint32, element, member.offset)
                                           : G_STRUCT_MEMBER (gint64, element, member.offset);
}
