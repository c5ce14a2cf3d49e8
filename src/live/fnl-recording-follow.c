/* Decides which process of a launched program is the game.
 *
 * A launcher, a compositor and a crash reporter may all draw frames, before, during or after the
 * game. So every connection is received into a stream of its own, and the choice of which to show
 * can change at any time without losing data. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <time.h>

#include "fnl-basics.h"
#include "fnl-stream-private.h"
#include "fnl-text.h"
#include "sources/fnl-descendants.h"

/* The most connections that are received at once. Further ones wait until one ends. */
#define MAX_CANDIDATES 32

#define WAIT_INTERVAL (12 * G_TIME_SPAN_MILLISECOND)
#define TEND_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

/* A process that connects later is taken for the game once it has used this share of an earlier
 * one's CPU time, since games start after their launchers. The time of the process that is being
 * shown is multiplied by SHOWN_BONUS, so that the choice does not flip back and forth. */
#define WINNING_SHARE 0.5
#define SHOWN_BONUS 1.1

/* The CPU time of a process that draws only with OpenGL is multiplied by this when choosing the
 * game, since the toolkits of launchers and helpers mostly use OpenGL. */
#define OPENGL_WEIGHT 0.2

/* A process without frames counts as still loading while it uses this much CPU time between two
 * polls. */
#define LOADING_TIME (5 * FNL_MILLISECOND)

/* After the game disconnects, its stream stays open for late samples for at least this long, unless
 * all of the program's processes have exited. */
#define SETTLING_TIME (300 * G_TIME_SPAN_MILLISECOND)

/* A game's threads outlive its connection a little, so samples are kept for this much longer. */
#define EXIT_TIME (50 * FNL_MILLISECOND)

#define PROCESS_NAME_LENGTH 15

static const char *const compositors[] = {
  "Xwayland", "cage", "gamescope", "gamescope-wl", "kwin_wayland", "sway", "weston", NULL,
};

/* The process with the highest rank is taken for the game. CPU time decides within a rank. */
typedef enum
{
  RANK_NO_FRAMES,
  RANK_COMPOSITOR,
  RANK_FRAMES,
  RANK_ASKED_FOR,
} Rank;

typedef struct
{
  FnlStream stream;
  GSocket *socket;
  GError *error;
  GPid pid;
  char *name;
  FnlTime processor_time;
  FnlTime processor_time_before; /* the process's CPU time before this connection */
  gint64 ended;                  /* the monotonic time of the disconnection, or 0 */
  gboolean is_working;
  gboolean is_finished;
  FnlAttempt attempt; /* the result of fnl_stream_finish(), once `is_finished` */
} Candidate;

typedef struct
{
  FnlRecording *recording;
  FnlSource *source;
  GPtrArray *candidates; /* Candidate, in the order in which they connected */
  Candidate *shown;
  GPtrArray *drawing_names; /* names of the processes other than the game that drew frames */
  gint64 next_tending;

  /* The connection from a launch probe, such as Tracy's, which replaces all candidates as the game;
   * or NULL. */
  GSocket *successor;
} Follower;

static void
candidate_free (gpointer data)
{
  Candidate *self = data;

  fnl_stream_clear (&self->stream);
  g_object_unref (self->socket);
  g_clear_error (&self->error);
  g_free (self->name);
  g_free (self);
}

/* Updates the name and the CPU time of the candidate's process. If the process has exited, the last
 * values stay, and one whose name was never read is called by its pid. */
static void
look_at_process (Candidate *self)
{
  g_autofree char *name = fnl_descendants_dup_name (self->pid);
  struct timespec used;
  clockid_t clock;

  if (*name != '\0')
    {
      g_free (self->name);
      self->name = g_steal_pointer (&name);
    }
  else if (self->name == NULL)
    self->name = g_strdup_printf (_ ("Process %u"), (guint) self->pid);

  if (clock_getcpuclockid (self->pid, &clock) == 0 && clock_gettime (clock, &used) == 0)
    {
      FnlTime time = used.tv_sec * FNL_SECOND + used.tv_nsec;

      self->is_working = time - self->processor_time >= LOADING_TIME;
      self->processor_time = time;
    }
}

static void
add_candidate (Follower *self, GSocket *socket)
{
  Candidate *added = g_new0 (Candidate, 1);

  fnl_stream_init (&added->stream, self->recording, added->socket = g_object_ref (socket));
  added->stream.is_candidate = added->stream.is_hidden = TRUE;
  fnl_socket_check_same_user (socket, &added->pid, NULL);
  look_at_process (added);

  FNL_PTR_ARRAY_FOREACH (Candidate, earlier, self->candidates)
    if (earlier->pid == added->pid)
      added->processor_time_before = earlier->processor_time;

  g_ptr_array_add (self->candidates, added);
  fnl_instrument_set_keep_blocks (self->source->instruments, TRUE);
}

static Rank
get_rank (const Follower *self, const Candidate *candidate)
{
  const char *wanted = self->source->game_name;

  if (!candidate->stream.has_frames)
    return RANK_NO_FRAMES;
  if (wanted != NULL && strncmp (candidate->name, wanted, PROCESS_NAME_LENGTH) == 0)
    return RANK_ASKED_FOR;
  return g_strv_contains (compositors, candidate->name) ? RANK_COMPOSITOR : RANK_FRAMES;
}

static double
get_weight (const Follower *self, const Candidate *candidate)
{
  return (double) (candidate->processor_time - candidate->processor_time_before)
         * (candidate == self->shown ? SHOWN_BONUS : 1)
         * (candidate->stream.uses_only_opengl ? OPENGL_WEIGHT : 1);
}

static gboolean
replaces (const Follower *self, const Candidate *later, const Candidate *earlier)
{
  Rank rank = get_rank (self, later);

  if (rank != get_rank (self, earlier))
    return rank > get_rank (self, earlier);
  if (rank == RANK_NO_FRAMES)
    return earlier->ended != 0;
  return get_weight (self, later) >= WINNING_SHARE * get_weight (self, earlier);
}

/* Once the game has disconnected, holds back the instruments' later data. Samples arrive late and
 * in bulk, and those from after the game's end would push the game's own data out of a flight
 * recorder. */
static void
limit_instruments (Follower *self)
{
  const Candidate *shown = self->shown;
  gboolean is_ending = shown->ended != 0 && shown->stream.has_frames && !shown->is_finished;

  fnl_instrument_set_hold_after (self->source->instruments,
                                 is_ending ? shown->ended * FNL_MICROSECOND + EXIT_TIME
                                           : FNL_TIME_LIMIT);
}

/* Adds @loser to the names in the notice about other processes that drew frames, even if the game
 * has the same name. */
static void
note_loser (Follower *self, const Candidate *loser)
{
  if (loser->stream.has_frames
      && !g_ptr_array_find_with_equal_func (self->drawing_names, loser->name, g_str_equal, NULL))
    g_ptr_array_add (self->drawing_names, g_strdup (loser->name));
}

/* Chooses the candidate to show as the game. Other candidates that have disconnected can no longer
 * be chosen, and are freed. */
static void
choose (Follower *self)
{
  Candidate *best = self->candidates->pdata[0];

  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, self->candidates)
    if (candidate != best && replaces (self, candidate, best))
      best = candidate;

  if (best != self->shown)
    fnl_instrument_set_name_game (self->source->instruments, best->pid);
  self->shown = best;
  limit_instruments (self);

  for (guint i = self->candidates->len; i-- > 0;)
    if (self->candidates->pdata[i] != best
        && ((Candidate *) self->candidates->pdata[i])->ended != 0)
      {
        note_loser (self, self->candidates->pdata[i]);
        g_ptr_array_remove_index (self->candidates, i);
      }

  self->source->is_connected = best->ended == 0;
  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, self->candidates)
    {
      candidate->stream.is_hidden = candidate != best;
      candidate->stream.has_rivals = self->candidates->len > 1;
      self->source->is_connected |=
          candidate->ended == 0 && (candidate->stream.has_frames || candidate->is_working);
    }
}

/* Reads what has arrived from @candidate. Returns whether more may be waiting. */
static gboolean
read_candidate (Candidate *candidate, char *buffer)
{
  FnlStream *stream = &candidate->stream;
  FnlStreamRead result = fnl_stream_read (stream, buffer, &candidate->error);

  if (result == FNL_STREAM_READ_END)
    {
      look_at_process (candidate);
      candidate->ended = g_get_monotonic_time ();
      g_socket_close (candidate->socket, NULL);

      /* Publish a last snapshot, since that is what updates `has_frames`. */
      if (candidate->error == NULL && stream->connection->has_started)
        fnl_stream_publish (stream, &candidate->error);
    }

  return result != FNL_STREAM_READ_NOTHING;
}

static void
finish_shown (Follower *self)
{
  Candidate *shown = self->shown;

  if (!shown->is_finished)
    shown->attempt = fnl_stream_finish (&shown->stream, shown->ended != 0, &shown->error);
  shown->is_finished = TRUE;
}

static void
ignore_block (const guint8 *bytes, size_t size, void *data)
{
}

/* Periodic work after the game has disconnected. Its stream is finished only once the late samples
 * have arrived. After that, since a launcher may run on for an hour, the instruments' output is
 * discarded, apart from the blocks buffered for a process that connects later. */
static void
tend_ended_game (Follower *self, gint64 now)
{
  FnlInstrumentSet *instruments = self->source->instruments;
  Candidate *shown = self->shown;

  fnl_stream_check_duration (&shown->stream, now);
  if (shown->is_finished)
    fnl_instrument_set_produce (instruments, &(FnlWireOutput){ ignore_block },
                                now * FNL_MICROSECOND, FNL_STREAM_GOES_ON, NULL);
  else if (shown->error != NULL || !fnl_stream_publish (&shown->stream, &shown->error)
           || (now - shown->ended >= SETTLING_TIME
               && fnl_instrument_set_get_complete_until (instruments)
                      >= shown->ended * FNL_MICROSECOND))
    finish_shown (self);
}

static void
tend (Follower *self)
{
  gint64 now = g_get_monotonic_time ();

  if (now < self->next_tending)
    return;

  self->next_tending = now + TEND_INTERVAL;
  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, self->candidates)
    if (candidate->ended == 0)
      look_at_process (candidate);
  if (self->shown->ended != 0 && self->shown->stream.has_frames)
    tend_ended_game (self, now);
}

static void
wait_for_data (Follower *self)
{
  GPollFD descriptors[MAX_CANDIDATES];
  guint count = 0;

  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, self->candidates)
    if (candidate->ended == 0)
      descriptors[count++] = (GPollFD){ g_socket_get_fd (candidate->socket), G_IO_IN };

  g_poll (descriptors, count, WAIT_INTERVAL / G_TIME_SPAN_MILLISECOND);
}

/* One round of the loop that receives all connections. Returns FALSE once nothing more is to be
 * received. */
static gboolean
take_turn (Follower *self, char *buffer)
{
  const FnlSourceClass *class = self->source->class;
  GCancellable *stopping = self->recording->stopping;
  FnlPeerState peer = class->await_peer (self->source, 0, stopping);
  gboolean is_busy = FALSE;

  if (peer == FNL_PEER_CALLING && self->candidates->len < MAX_CANDIDATES)
    {
      g_autoptr (GSocket) socket =
          class->connect (self->source, FNL_ATTEMPT_NO_FRAMES, stopping, NULL);

      if (self->source->protocol->hosts_layer)
        {
          self->successor = g_steal_pointer (&socket);
          return FALSE;
        }
      if ((is_busy = socket != NULL))
        add_candidate (self, socket);
    }

  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, self->candidates)
    if (candidate->ended == 0)
      is_busy |= read_candidate (candidate, buffer);

  choose (self);
  if (self->shown->ended != 0 && !self->shown->stream.has_frames)
    return FALSE;
  if (peer == FNL_PEER_GONE && !self->source->is_connected && !is_busy)
    return FALSE;

  tend (self);
  if (!is_busy)
    wait_for_data (self);
  return !g_cancellable_is_cancelled (stopping);
}

static void
report_choice (Follower *self)
{
  g_autofree char *game = fnl_text_dup_printable (self->shown->name);
  g_autofree char *joined = NULL, *others = NULL, *notice = NULL;

  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, self->candidates)
    if (candidate != self->shown)
      note_loser (self, candidate);
  if (self->drawing_names->len == 0)
    return;

  joined = g_strjoinv (", ", (char **) self->drawing_names->pdata);
  others = fnl_text_dup_printable (joined);
  notice = g_strdup_printf (_ ("%s was taken for the game. These processes drew frames too: %s"),
                            game, others);
  fnl_recording_post_news (self->recording, FNL_NEWS_NOTICE, notice);
}

FnlAttempt
fnl_recording_follow_game (FnlRecording *recording, GSocket *socket, GError **error)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new_with_free_func (candidate_free);
  g_autoptr (GPtrArray) drawing_names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autofree char *buffer = g_malloc (FNL_STREAM_READ_SIZE);
  Follower self = { recording, recording->source, candidates, .drawing_names = drawing_names };

  add_candidate (&self, socket);
  choose (&self);
  self.source->is_received = TRUE;
  while (take_turn (&self, buffer))
    continue;

  self.source->is_received = self.source->is_connected = FALSE;
  FNL_PTR_ARRAY_FOREACH (Candidate, candidate, candidates)
    g_socket_close (candidate->socket, NULL);

  if (self.successor != NULL)
    {
      g_autoptr (GSocket) successor = self.successor;

      g_ptr_array_set_size (candidates, 0);
      fnl_instrument_set_hold_after (self.source->instruments, FNL_TIME_LIMIT);
      return fnl_stream_record (recording, successor, error);
    }

  if (self.shown->stream.has_frames)
    fnl_instrument_set_stop (self.source->instruments);
  finish_shown (&self);
  report_choice (&self);

  if (self.shown->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self.shown->error));
  return self.shown->attempt;
}
