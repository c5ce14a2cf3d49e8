#include "config.h"

#include "fnl-test-recording.h"

#include <stdio.h>

#include "fnl-wire-writer.h"

#define N_THREADS 16
#define N_MAIN_THREADS 2 /* with one large tree in each frame; the others run a few jobs */
#define N_JOBS 4
#define N_SITES 2000
#define N_LEVELS 12
#define FRAME_SITE 0
#define FRAME_LENGTH (16 * FNL_MILLISECOND)
#define FRAMES_PER_HITCH 200
#define FRAMES_PER_FLUSH 16

typedef struct
{
  FnlTestRecording totals;
  guint64 n_wanted;
  guint64 random;
  FILE *file;
  FnlWireOutput output;
  FnlWireScopes threads[N_THREADS];
} Game;

/* Below @limit. GRand would take longer than all the rest. */
static inline guint32
roll (Game *self, guint32 limit)
{
  self->random = self->random * 6364136223846793005U + 1442695040888963407U;

  return (self->random >> 32) * limit >> 32;
}

/* A few timers are hot. */
static guint32
roll_site (Game *self)
{
  return 1 + roll (self, 1 + roll (self, N_SITES - 1));
}

static void
write_block (const uint8_t *bytes, size_t size, void *data)
{
  Game *self = data;

  g_assert_cmpuint (fwrite (bytes, 1, size, self->file), ==, size);
  self->totals.size += size;
}

/* A span with @size - 1 below it. Each child has a share of its time by the size of its own tree.
 */
static void
write_tree (Game *self, FnlWireScopes *thread, guint32 site, FnlRange range, guint32 size)
{
  guint32 share = (guint32) fnl_range_length (range) / size;
  FnlTime time = range.start;

  fnl_wire_scopes_begin (thread, range.start, site);
  for (guint32 left = size - 1; left > 0;)
    {
      guint32 below = thread->depth + 1 == N_LEVELS ? 1 : 1 + roll (self, 1 + roll (self, left));
      guint32 slot = share * below;

      write_tree (self, thread, roll_site (self),
                  (FnlRange){ time + roll (self, slot / 16), time + slot - roll (self, slot / 3) },
                  below);
      time += slot;
      left -= below;
    }
  fnl_wire_scopes_end (thread, range.end);

  self->totals.n_spans++;
  self->totals.total_ns += fnl_range_length (range);
}

static void
write_root (Game *self, guint thread, guint32 site, FnlRange range, guint32 size)
{
  size = MIN (size, self->n_wanted - self->totals.n_spans);
  if (size > 0)
    write_tree (self, &self->threads[thread], site, range, size);
}

static void
write_frame (Game *self, FnlWireRecords *events)
{
  guint32 length = roll (self, FRAMES_PER_HITCH) == 0 ? 3 * FRAME_LENGTH : FRAME_LENGTH;
  FnlRange frame = { self->totals.end, self->totals.end + length };
  guint32 slot = length / N_JOBS;

  for (guint thread = 0; thread < N_MAIN_THREADS; thread++)
    write_root (self, thread, thread == 0 ? FRAME_SITE : roll_site (self), frame,
                350 + roll (self, 350));

  for (guint thread = N_MAIN_THREADS; thread < N_THREADS; thread++)
    for (FnlTime time = frame.start; time < frame.end; time += slot)
      write_root (self, thread, roll_site (self),
                  (FnlRange){ time + roll (self, slot / 3), time + slot - roll (self, slot / 3) },
                  1 + roll (self, 33));

  fnl_wire_records_add (
      events, frame.start,
      FNL_WIRE_RECORD (
          FNL_WIRE_FRAME,
          FNL_WIRE_NUMBERS (length, 0, fnl_wire_from_signed ((gint64) self->totals.n_frames))));
  self->totals.n_frames++;
  self->totals.end = frame.end;
}

static void
write_definitions (Game *self)
{
  FnlWireRecords records;
  char name[32];

  fnl_wire_records_init (&records, &self->output, FNL_WIRE_BLOCK_DEFINITIONS, 0);
  for (guint thread = 1; thread <= N_THREADS; thread++)
    {
      g_snprintf (name, sizeof name, "Thread %u", thread);
      fnl_wire_records_add (
          &records, 0,
          FNL_WIRE_RECORD (FNL_WIRE_THREAD, FNL_WIRE_NUMBERS (thread), FNL_WIRE_STRINGS (name)));
    }

  for (guint site = 0; site < N_SITES; site++)
    {
      g_snprintf (name, sizeof name, "System%u::UpdatePart%u", site % 40, site / 40);
      fnl_wire_records_add (
          &records, 0,
          FNL_WIRE_RECORD (FNL_WIRE_SITE, FNL_WIRE_NUMBERS (site),
                           FNL_WIRE_STRINGS (site == FRAME_SITE ? "Frame" : name)));
    }
  fnl_wire_records_flush (&records);
}

/* As in a real recording, nothing waits long for its block to fill. */
static void
flush (Game *self, FnlWireRecords *events)
{
  for (guint thread = 0; thread < N_THREADS; thread++)
    fnl_wire_scopes_flush (&self->threads[thread]);
  fnl_wire_records_flush (events);
}

FnlTestRecording
fnl_test_write_recording (const char *path, guint64 n_spans)
{
  Game self = { .n_wanted = n_spans,
                .file = fopen (path, "wbe"),
                .output = { write_block, &self } };
  FnlWireRecords events;

  g_assert_nonnull (self.file);
  fnl_wire_write_header (&self.output);
  write_definitions (&self);

  fnl_wire_records_init (&events, &self.output, FNL_WIRE_BLOCK_EVENTS, 1);
  for (guint thread = 0; thread < N_THREADS; thread++)
    fnl_wire_scopes_init (&self.threads[thread], &self.output, thread + 1);

  while (self.totals.n_spans < n_spans)
    {
      write_frame (&self, &events);
      if (self.totals.n_frames % FRAMES_PER_FLUSH == 0)
        flush (&self, &events);
    }

  for (guint thread = 0; thread < N_THREADS; thread++)
    fnl_wire_scopes_clear (&self.threads[thread]);
  fnl_wire_records_flush (&events);
  fnl_wire_write_mark (&self.output, FNL_WIRE_BLOCK_END, self.totals.end);
  g_assert_false (self.output.out_of_memory);
  g_assert_no_errno (fclose (self.file));

  return self.totals;
}
