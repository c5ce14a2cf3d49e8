/* Works out the time up to which a game has sent all its data.
 *
 * A game with a backlog, as after a late attach, drains its queues of frames and of each thread's
 * zones at different speeds. A frame may then arrive minutes before its zones, and the zones before
 * their names. */

#include "config.h"

#include "fnl-tracy-stream-private.h"

/* The game sends from its event queues in rotation. A queue that has not appeared in this many LZ4
 * blocks is taken to be empty. */
#define ROUND_BLOCKS 64

#define NAME_PATIENCE (5 * G_TIME_SPAN_SECOND)

void
fnl_tracy_backlog_init (FnlTracyBacklog *self)
{
  *self = (FnlTracyBacklog){
    .latest = -FNL_TIME_LIMIT,
    .earliest_of_round = FNL_TIME_LIMIT,
    .sent_until = -FNL_TIME_LIMIT,
    .named_until = -FNL_TIME_LIMIT,
    .named_at = g_get_monotonic_time (),
  };
}

void
fnl_tracy_backlog_note_time (FnlTracyBacklog *self, FnlTime time)
{
  if (!fnl_time_is_valid (time))
    return;

  self->latest = MAX (self->latest, time);
  self->earliest_of_round = MIN (self->earliest_of_round, time);
}

void
fnl_tracy_backlog_end_block (FnlTracyBacklog *self, gboolean is_full)
{
  self->is_empty = !is_full;
  if (is_full && ++self->n_round_blocks < ROUND_BLOCKS)
    return;

  self->sent_until =
      MAX (self->sent_until, is_full ? MIN (self->earliest_of_round, self->latest) : self->latest);
  self->earliest_of_round = FNL_TIME_LIMIT;
  self->n_round_blocks = 0;
}

FnlTime
fnl_tracy_backlog_get_whole_until (FnlTracyBacklog *self, gboolean has_all_names, gint64 now)
{
  if (has_all_names)
    self->named_at = now;
  else if (now - self->named_at < NAME_PATIENCE)
    return self->named_until;

  self->named_until = self->sent_until;
  return self->is_empty ? FNL_TIME_LIMIT : self->sent_until;
}
