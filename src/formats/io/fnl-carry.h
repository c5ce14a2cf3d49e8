/* Lets a parser see whole items, wherever the input was cut into chunks. Only an item that lies
 * across a cut is copied. */

#pragma once

#include <glib.h>

/* Parses the whole items at the start of @data and returns their size. The rest is offered again,
 * with more input after it. */
typedef gsize (*FnlConsumeFunc) (const guint8 *data, gsize size, gpointer user_data);

typedef struct
{
  guint64 offset;      /* the input offset of the first unconsumed byte */
  GByteArray *pending; /* the unconsumed bytes, which start at `offset` */

  /* private */
  gsize retry_size;
  FnlConsumeFunc consume;
  gpointer user_data;
} FnlCarry;

void fnl_carry_init (FnlCarry *carry, FnlConsumeFunc consume, gpointer user_data);
void fnl_carry_clear (FnlCarry *carry);

/* Passes @data to the `consume` callback, after any pending bytes. An incomplete item is retried
 * only when the bytes buffered for it have doubled, which avoids quadratic time. */
void fnl_carry_feed (FnlCarry *carry, const guint8 *data, gsize size);

/* Passes the pending bytes to the `consume` callback now. Whatever is still pending after that is
 * an incomplete item. */
void fnl_carry_flush (FnlCarry *carry);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlCarry, fnl_carry_clear)
