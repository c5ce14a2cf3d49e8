/* Lets a parser see whole items, wherever the input was cut into chunks. Only an item that lies
 * across a cut is copied. */

#pragma once

#include <glib.h>

/* Parses the whole items at the start of @data and returns their size. The rest is offered again,
 * with more input after it. */
typedef gsize (*FnlConsumeFunc) (const guint8 *data, gsize size, gpointer user_data);

typedef struct
{
  guint64 offset;      /* in the input, of the first byte that was not consumed */
  GByteArray *pending; /* the input from `offset` on */

  /* private */
  gsize retry_size;
  FnlConsumeFunc consume;
  gpointer user_data;
} FnlCarry;

void fnl_carry_init (FnlCarry *carry, FnlConsumeFunc consume, gpointer user_data);
void fnl_carry_clear (FnlCarry *carry);

/* Offers @data to the consumer, after any pending bytes. An incomplete item is offered again only
 * when its size has doubled, so the time stays linear. */
void fnl_carry_feed (FnlCarry *carry, const guint8 *data, gsize size);

/* Offers the pending bytes at once. What is still pending after that is less than an item. */
void fnl_carry_flush (FnlCarry *carry);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlCarry, fnl_carry_clear)
