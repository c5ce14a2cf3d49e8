#include "config.h"

#include "fnl-carry.h"

/* The fewest bytes that are appended at once to an incomplete item: enough to complete most. */
#define MIN_TOP_UP 1024

void
fnl_carry_init (FnlCarry *carry, FnlConsumeFunc consume, gpointer user_data)
{
  *carry = (FnlCarry){ .pending = g_byte_array_new (), .consume = consume, .user_data = user_data };
}

void
fnl_carry_clear (FnlCarry *carry)
{
  g_clear_pointer (&carry->pending, g_byte_array_unref);
}

/* Passes @data to the `consume` callback, and returns how many bytes it left unconsumed. */
static gsize
offer (FnlCarry *carry, const guint8 *data, gsize size)
{
  gsize n_consumed = carry->consume (data, size, carry->user_data);

  carry->offset += n_consumed;
  carry->retry_size = 2 * (size - n_consumed);

  return size - n_consumed;
}

void
fnl_carry_flush (FnlCarry *carry)
{
  GByteArray *pending = carry->pending;

  if (pending->len > 0)
    g_byte_array_remove_range (pending, 0,
                               pending->len - offer (carry, pending->data, pending->len));
}

void
fnl_carry_feed (FnlCarry *carry, const guint8 *data, gsize size)
{
  GByteArray *pending = carry->pending;
  gsize n_copied = 0;

  while (pending->len > n_copied && n_copied < size)
    {
      gsize n_wanted = MAX (carry->retry_size, pending->len + MIN_TOP_UP) - pending->len;
      gsize n_taken = MIN (n_wanted, size - n_copied);

      g_byte_array_append (pending, data + n_copied, n_taken);
      n_copied += n_taken;

      if (pending->len >= carry->retry_size)
        fnl_carry_flush (carry);
    }

  if (n_copied < size)
    {
      /* Any bytes still pending were copied from @data, so go on parsing in @data itself and avoid
       * copying the rest. */
      gsize start = n_copied - pending->len;
      gsize n_left = offer (carry, data + start, size - start);

      g_byte_array_set_size (pending, 0);
      g_byte_array_append (pending, data + size - n_left, n_left);
    }
}
