#include "config.h"

#include "fnl-packed-page.h"

#include "fnl-id-map.h"

/* A packed value is read with one load of 8 bytes. So the last row is followed by this much
 * padding, and a value that would straddle nine bytes is aligned to a byte boundary. */
#define LOAD_SIZE sizeof (guint64)

static const FnlMember number_members[] = { { 0, FNL_MEMBER_64_BITS } };
const FnlPacking fnl_number_packing = FNL_PACKING (guint64, number_members);

/* Replaces the string pointers in @numbers by indices into @texts, to which each distinct pointer
 * is appended. */
static void
number_texts (gint64 *numbers, GPtrArray *texts)
{
  g_auto (FnlIdMap) indices = { 0 };

  for (guint slot = 0; slot < FNL_PAGE_LENGTH; slot++)
    {
      guint64 index = fnl_id_map_lookup (&indices, numbers[slot]);

      if (index == FNL_ID_MAP_MISSING)
        {
          fnl_id_map_insert (&indices, numbers[slot], index = texts->len);
          g_ptr_array_add (texts, GSIZE_TO_POINTER (numbers[slot]));
        }
      numbers[slot] = (gint64) index;
    }
}

/* Chooses the base and the bit width that encode @numbers. The column starts at bit @n_bits of each
 * row, and @n_bits is advanced past it. */
static FnlPackedColumn
plan_column (FnlMember member, const gint64 *numbers, guint *n_bits)
{
  gint64 least = G_MAXINT64, second = G_MAXINT64, most = G_MININT64;
  FnlPackedColumn column;
  guint width;

  for (guint slot = 0; slot < FNL_PAGE_LENGTH; slot++)
    {
      least = MIN (least, numbers[slot]);
      most = MAX (most, numbers[slot]);
    }

  memset (&column, 0, sizeof column); /* zero the padding too: the struct is saved to disk */
  column.least = least;
  column.member = member;
  if (least == most)
    return column;

  for (guint slot = 0; slot < FNL_PAGE_LENGTH; slot++)
    second = MIN (second, numbers[slot] != least ? numbers[slot] : most);

  column.base = (guint64) second - 1;
  width = 64 - __builtin_clzll ((guint64) most - column.base);
  if (*n_bits % 8 + width > 64)
    *n_bits += 8 - *n_bits % 8;

  column.mask = G_MAXUINT64 >> (64 - width);
  column.byte = *n_bits / 8;
  column.shift = *n_bits % 8;
  *n_bits += width;

  return column;
}

static void
encode_column (const FnlPackedColumn *column, const gint64 *numbers, guint8 *rows, gsize row_size)
{
  guint64 least = column->least, base = column->base;
  guint shift = column->shift;
  guint8 *place = rows + column->byte;

  for (guint slot = 0; slot < FNL_PAGE_LENGTH; slot++, place += row_size)
    {
      guint64 code = (guint64) numbers[slot] != least ? (guint64) numbers[slot] - base : 0;
      guint64 word;

      memcpy (&word, place, sizeof word);
      word |= GUINT64_TO_LE (code << shift);
      memcpy (place, &word, sizeof word);
    }
}

void
fnl_packed_page_init (FnlPackedPage *self, const FnlPacking *packing, gconstpointer elements)
{
  g_autofree gint64 *all_numbers = g_new (gint64, (gsize) packing->n_members * FNL_PAGE_LENGTH);
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  gsize element_size = packing->element_size;
  guint n_bits = 0;
  guint8 *rows;
  gsize size;

  for (gsize i = 0; i < packing->n_members; i++)
    {
      gint64 *numbers = all_numbers + i * FNL_PAGE_LENGTH;
      FnlMember member = packing->members[i];

      for (gsize slot = 0; slot < FNL_PAGE_LENGTH; slot++)
        numbers[slot] = fnl_member_get (member, (const guint8 *) elements + slot * element_size);
      if (member.kind == FNL_MEMBER_TEXT)
        number_texts (numbers, texts);
      self->columns[i] = plan_column (member, numbers, &n_bits);
    }

  self->row_size = (n_bits + 7) / 8;
  size = (gsize) self->row_size * FNL_PAGE_LENGTH + LOAD_SIZE;
  rows = g_malloc0 (size);
  for (gsize i = 0; i < packing->n_members; i++)
    if (self->columns[i].mask != 0)
      encode_column (&self->columns[i], all_numbers + i * FNL_PAGE_LENGTH, rows, self->row_size);

  self->rows = rows;
  self->bytes = g_bytes_new_take (rows, size);
  self->n_columns = packing->n_members;
  self->n_texts = texts->len;
  self->texts = g_memdup2 (texts->pdata, texts->len * sizeof (char *));
}

void
fnl_packed_page_init_copy (FnlPackedPage *self, const FnlPackedPage *source)
{
  memcpy (self, source, sizeof *source + source->n_columns * sizeof (FnlPackedColumn));
  self->bytes = g_bytes_ref (source->bytes);
  self->texts = g_memdup2 (source->texts, source->n_texts * sizeof (char *));
}

void
fnl_packed_page_clear (FnlPackedPage *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_pointer (&self->texts, g_free);
}

gsize
fnl_packed_page_get_data_size (const FnlPackedPage *self)
{
  return (gsize) self->row_size * FNL_PAGE_LENGTH + self->n_texts * sizeof (char *);
}

void
fnl_packed_page_read (const FnlPackedPage *self, guint slot, gpointer element)
{
  const guint8 *row = self->rows + (gsize) slot * self->row_size;
  const FnlPackedColumn *end = self->columns + self->n_columns;

  for (const FnlPackedColumn *column = self->columns; column < end; column++)
    {
      guint64 number = fnl_packed_column_decode (column, row);
      gpointer member = G_STRUCT_MEMBER_P (element, column->member.offset);

      if (column->member.kind == FNL_MEMBER_64_BITS)
        *(guint64 *) member = number;
      else if (column->member.kind == FNL_MEMBER_32_BITS)
        *(guint32 *) member = (guint32) number;
      else
        *(const char **) member = self->texts[number];
    }
}
