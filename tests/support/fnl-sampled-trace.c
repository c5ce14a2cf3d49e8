#include "config.h"

#include "fnl-sampled-trace.h"

FnlTrackId
fnl_test_add_thread (FnlBuilder *builder, const char *name, guint32 system_id)
{
  FnlTrackId id = fnl_track_writer_get_id (fnl_builder_add_track (builder, FNL_TRACK_THREAD, name));

  fnl_builder_set_track_info (builder, id,
                              &(FnlTrackInfo){ name, .order = system_id, .system_id = system_id });

  return id;
}

/* Cuts @text into the strings of the result. */
static FnlCodeLocation
parse_frame (char *text)
{
  FnlCodeLocation location = { .module = "game", .flags = *text == '+' ? FNL_CODE_INLINED : 0 };
  char *bang = strchr (text += *text == '+', '!');
  char *colon = strrchr (text, ':');

  if (*text == '[')
    return (FnlCodeLocation){ .flags =
                                  g_str_equal (text, "[kernel]") ? FNL_CODE_KERNEL : FNL_CODE_CUT };

  if (colon != NULL && g_ascii_isdigit (colon[1]))
    {
      location.file = "game.c";
      location.line = g_ascii_strtoull (colon + 1, NULL, 10);
      *colon = '\0';
    }

  if (bang != NULL)
    {
      *bang = '\0';
      location.module = text;
      location.flags |= FNL_CODE_SYSTEM;
    }
  location.function = bang != NULL ? bang + 1 : text;

  return location;
}

FnlStackId
fnl_test_intern_stack (FnlBuilder *builder, const char *stack)
{
  g_auto (GStrv) frames = g_strsplit (stack, ";", -1);
  FnlStackId id = FNL_ID_NONE;

  for (char **frame = frames; *frame != NULL; frame++)
    {
      FnlCodeLocation location = parse_frame (*frame);

      id = fnl_builder_intern_stack (builder, id, fnl_builder_intern_location (builder, &location));
    }

  return id;
}

void
fnl_test_add_running (FnlBuilder *builder, FnlTrackId thread, FnlRange range, const char *stack)
{
  FnlStackId id = fnl_test_intern_stack (builder, stack);
  FnlContextSwitch turn = { .ready = range.start,
                            .start = range.start,
                            .end = range.end,
                            .thread = fnl_builder_get_track_info (builder, thread).system_id,
                            .core = FNL_ID_NONE,
                            .state = FNL_LEFT_BLOCKED };

  fnl_builder_restore_context_switch (builder, &turn);
  fnl_track_writer_add_running (fnl_builder_get_track (builder, thread), range);
  for (FnlTime time = range.start + FNL_MILLISECOND / 2; time < range.end; time += FNL_MILLISECOND)
    fnl_builder_add_sample (builder, (FnlMoment){ time, thread }, FNL_MILLISECOND, id);
}

void
fnl_test_add_blocked (FnlBuilder *builder,
                      FnlTrackId thread,
                      FnlRange range,
                      const char *stack,
                      FnlTrackId holder)
{
  fnl_builder_add_sampled_wait (
      builder, thread,
      &(FnlSampledWait){ range.start, range.end, fnl_test_intern_stack (builder, stack), holder });
}

char *
fnl_test_dup_stack (const FnlSession *session, FnlStackId stack)
{
  GString *text = g_string_new (NULL);

  for (; stack != FNL_ID_NONE; stack = fnl_samples_get_stack (&session->samples, stack)->caller)
    {
      if (text->len > 0)
        g_string_prepend_c (text, ';');
      g_string_prepend (text, fnl_samples_get_leaf (&session->samples, stack)->name);
    }

  return g_string_free (text, FALSE);
}
