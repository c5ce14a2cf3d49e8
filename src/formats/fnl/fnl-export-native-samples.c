/* Writes a session's stack samples as .fnl. */

#include "config.h"

#include "fnl-native-samples.h"
#include "fnl-sample-writer.h"

typedef struct
{
  const FnlSamples *samples;
  FnlSampleWriter *writer;
  guint64 *wire_ids; /* FnlStackId -> its id in the file; 0 until it is written */
  GArray *unwritten; /* FnlStackId: scratch space for write_stack() */
} StackWriter;

static guint64
write_stack (StackWriter *self, FnlStackId stack)
{
  guint64 id;

  g_array_set_size (self->unwritten, 0);
  for (; stack != FNL_ID_NONE && self->wire_ids[stack] == 0;
       stack = fnl_samples_get_stack (self->samples, stack)->caller)
    g_array_append_val (self->unwritten, stack);

  id = stack != FNL_ID_NONE ? self->wire_ids[stack] : FNL_WIRE_EMPTY_STACK;
  for (guint i = self->unwritten->len; i-- > 0;)
    {
      FnlStackId callee = g_array_index (self->unwritten, FnlStackId, i);
      const FnlLocation *leaf = fnl_samples_get_leaf (self->samples, callee);

      id = self->wire_ids[callee] = fnl_sample_writer_push (
          self->writer, id, fnl_samples_get_stack (self->samples, callee)->location,
          &(FnlCodeLocation){ leaf->name, leaf->module, leaf->file, leaf->line, leaf->flags });
    }

  return id;
}

void
fnl_native_write_samples (FnlNativeWriter *self)
{
  const FnlSamples *samples = &self->session->samples;
  g_autoptr (FnlSampleWriter) writer = fnl_sample_writer_new ();
  g_autofree guint64 *wire_ids = g_new0 (guint64, samples->stacks.end + 1);
  g_autoptr (GArray) unwritten = g_array_new (FALSE, FALSE, sizeof (FnlStackId));
  StackWriter stacks = { samples, writer, wire_ids, unwritten };

  fnl_sample_writer_begin (writer, &self->output, TRUE);
  for (FnlTrackId track = 0; track < samples->n_threads && !fnl_export_is_stopped (self->export);
       track++)
    {
      const FnlThreadSamples *thread = &samples->threads[track];

      FNL_FOR_RANGE (FnlSample, sample, &thread->samples, self->range)
        fnl_sample_writer_add_sample (writer, WIRE_ID (track), sample->time, sample->weight,
                                      write_stack (&stacks, sample->stack));

      FNL_FOR_WAITS (wait, thread, self->range)
        {
          FnlRange range = { fnl_export_clamp (self->export, wait->start), wait->end };

          if (range.end != FNL_TIME_NONE)
            range.end = fnl_export_clamp (self->export, range.end);
          fnl_sample_writer_add_wait (writer, WIRE_ID (track), range,
                                      write_stack (&stacks, wait->stack), WIRE_ID (wait->holder),
                                      wait->is_guess);
        }
    }
  fnl_sample_writer_end (writer);
}
