#include "config.h"

#include "fnl-explain-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-frame-summary.h"
#include "fnl-rows-private.h"

/* A frame is compared with this many on each side of it. */
#define NEIGHBOURS 250

/* Below this many times the median, a frame has nothing to explain. */
#define NOTABLE_RATIO 1.25

/* The least share of a frame's excess for which a suspect is named. */
#define LEAST_BLAME 0.1

typedef enum
{
  REASON_NONE,
  REASON_NEW,
  REASON_MORE_CALLS,
  REASON_SLOWER_CALLS,
  N_REASONS,
} Reason;

static Reason
find_reason (const FnlSuspect *suspect)
{
  double from_calls;

  if (suspect->count == 0)
    return REASON_NONE;

  if (suspect->usual_count == 0)
    return REASON_NEW;

  from_calls = ((double) suspect->count / suspect->usual_count - 1) * suspect->usual_time;

  return 2 * from_calls > fnl_suspect_get_excess (suspect) ? REASON_MORE_CALLS
                                                           : REASON_SLOWER_CALLS;
}

static const char *
get_reason_title (const FnlSuspect *suspect)
{
  static const char *const reasons[N_REASONS] = { NULL, N_ ("not in a usual frame"),
                                                  N_ ("more calls"), N_ ("slower calls") };
  static const char *const roles[FNL_N_SUSPECT_ROLES] = { NULL, N_ ("a stalled queue"),
                                                          N_ ("a wait"), N_ ("untraced"),
                                                          N_ ("in the background") };
  const char *title =
      suspect->role == FNL_SUSPECT_WORK ? reasons[find_reason (suspect)] : roles[suspect->role];

  return title != NULL ? _ (title) : "";
}

/* From the root down to the parent of the suspect's longest instance; NULL without a parent. */
static char *
dup_call_path (const FnlSession *session, const FnlEvidence *evidence)
{
  g_autoptr (GString) path = g_string_new (NULL);
  FnlSpan span;

  if (evidence->kind != FNL_EVIDENCE_SPAN)
    return NULL;

  for (FnlSpanRef ref = evidence->span; fnl_session_get_span (
           session, ref = fnl_track_get_parent (session->tracks[ref.track], ref), &span);)
    {
      g_string_prepend (path, path->len > 0 ? " › " : "");
      g_string_prepend (path, fnl_session_get_timer (session, span.timer)->name);
    }

  return path->len > 0 ? g_strdup (path->str) : NULL;
}

static FnlTable *
suspect_table_new (FnlSession *session, const GArray *suspects)
{
  static const char *const roles[FNL_N_SUSPECT_ROLES] = { "work", "stall", "wait", "untraced",
                                                          "background" };
  static const char *const reasons[N_REASONS] = { NULL, "new", "more-calls", "slower-calls" };
  static const FnlColumn columns[] = {
    { "name", N_ ("Suspect"), FNL_COLUMN_TEXT },
    { "excess_ns", N_ ("Excess"), FNL_COLUMN_DURATION },
    { "text", N_ ("Why"), FNL_COLUMN_TEXT },
    { "exclusive_ns", N_ ("Exclusive"), FNL_COLUMN_DURATION },
    { "usual_ns", N_ ("Usually"), FNL_COLUMN_DURATION },
    { "count", N_ ("Calls"), FNL_COLUMN_COUNT },
    { "usual_count", N_ ("Usual Calls"), FNL_COLUMN_NUMBER },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT },
    { "start_ns", N_ ("Longest At"), FNL_COLUMN_MOMENT },
    { "path", N_ ("Called From"), FNL_COLUMN_TEXT },
    { "role", "", FNL_COLUMN_TEXT },
    { "reason", "", FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < suspects->len; i++)
    {
      const FnlSuspect *it = &g_array_index (suspects, FnlSuspect, i);
      g_autofree char *path = dup_call_path (session, &it->evidence);
      FnlCell count = { .is_empty = it->count == 0,
                        .integer = it->count,
                        .number = it->usual_count };

      fnl_findings_add (
          findings, it->evidence, FNL_CELL_TEXT (it->name),
          FNL_CELL_NUMBER (fnl_suspect_get_excess (it)), FNL_CELL_TEXT (get_reason_title (it)),
          FNL_CELL_NUMBER (it->time), FNL_CELL_NUMBER (it->usual_time), count, count,
          fnl_cell_of_track (session, it->evidence.track),
          fnl_cell_of_moment (session, it->evidence.range.start), FNL_CELL_TEXT (path),
          FNL_CELL_TEXT (roles[it->role]), FNL_CELL_TEXT (reasons[find_reason (it)]));
    }

  return fnl_findings_free_to_table (findings);
}

static void
append_limiter (GString *verdict, const FnlExplanation *self, const FnlSession *session)
{
  char text[FNL_TIME_TEXT_SIZE];

  if (self->limit.limiter == FNL_LIMITER_CPU)
    g_string_append_printf (verdict, _ ("It was limited by %s, which was busy for %s."),
                            session->tracks[self->limit.thread]->info.name,
                            fnl_time_format ((double) self->limit.cpu, text));
  else if (self->limit.limiter == FNL_LIMITER_GPU)
    g_string_append_printf (verdict, _ ("It was limited by the GPU, which was busy for %s."),
                            fnl_time_format ((double) self->limit.gpu, text));
  else if (self->limit.limiter == FNL_LIMITER_PACING)
    g_string_append_printf (verdict, _ ("It was held back for %s by presentation or pacing."),
                            fnl_time_format ((double) self->limit.pacing, text));
  else
    g_string_append (verdict, _ ("No thread and no GPU work in the trace fills it."));
}

static void
append_suspect (GString *verdict, const FnlSuspect *suspect, const FnlSession *session)
{
  const char *track = suspect->evidence.track != FNL_ID_NONE
                          ? session->tracks[suspect->evidence.track]->info.name
                          : "";
  char excess[FNL_TIME_TEXT_SIZE];

  fnl_time_format (fnl_suspect_get_excess (suspect), excess);

  if (suspect->role == FNL_SUSPECT_WAIT)
    g_string_append_printf (
        verdict,
        _ ("%s waited %s longer than usual in “%s”, and no other work in the trace accounts for that."),
        track, excess, suspect->name);
  else if (suspect->role == FNL_SUSPECT_UNTRACED)
    g_string_append_printf (
        verdict,
        _ ("%s spent %s more than usual outside any span, so the trace cannot tell on what."),
        track, excess);
  else if (suspect->role == FNL_SUSPECT_STALL)
    g_string_append_printf (verdict, _ ("%s stood still for %s more than usual: %s."), track,
                            excess, suspect->name);
  else
    g_string_append_printf (verdict,
                            _ ("The chief suspect is “%s” on %s, with %s more than usual (%s)."),
                            suspect->name, track, excess, get_reason_title (suspect));
}

static void
append_suspects (GString *verdict, const GArray *suspects, double excess, const FnlSession *session)
{
  const FnlSuspect *chief = (const FnlSuspect *) suspects->data;
  char text[FNL_TIME_TEXT_SIZE];

  if (suspects->len > 0 && chief[0].blame >= LEAST_BLAME * excess)
    append_suspect (verdict, chief, session);
  else
    g_string_append (verdict, _ ("No one thing in the trace accounts for much of the excess."));

  if (suspects->len > 1 && chief[1].blame >= 2 * LEAST_BLAME * excess)
    {
      g_string_append_c (verdict, ' ');
      g_string_append_printf (verdict, _ ("Next is “%s”, with %s."), chief[1].name,
                              fnl_time_format (fnl_suspect_get_excess (&chief[1]), text));
    }

  g_string_append_c (verdict, ' ');
}

static char *
dup_verdict (const FnlExplanation *self, const FnlSession *session, const GArray *suspects)
{
  gboolean is_notable = (double) self->length > NOTABLE_RATIO * (double) self->median;
  g_autofree char *number =
      g_strdup_printf ("%" G_GUINT64_FORMAT, fnl_frames_get_number (session, self->frame));
  GString *verdict = g_string_new (NULL);
  char length[FNL_TIME_TEXT_SIZE], median[FNL_TIME_TEXT_SIZE];

  g_string_append_printf (
      verdict,
      is_notable ? _ ("Frame %s took %s, where the median is %s.")
                 : _ ("Frame %s took %s, which is not much above the median of %s, if at all."),
      number, fnl_time_format ((double) self->length, length),
      fnl_time_format ((double) self->median, median));
  g_string_append_c (verdict, ' ');

  if (is_notable)
    append_suspects (verdict, suspects, (double) (self->length - self->median), session);

  append_limiter (verdict, self, session);

  if (fnl_query_has_lost_data (session, FNL_ID_NONE,
                               fnl_frames_get_range (session, FNL_FRAME_GAME, self->frame)))
    g_string_append_printf (verdict, " %s", _ ("Some of its data was lost, so this may be wrong."));

  return g_string_free (verdict, FALSE);
}

FnlExplanation *
fnl_explanation_new (FnlSession *session,
                     guint64 frame,
                     const char *wait_pattern,
                     GCancellable *cancellable,
                     GError **error)
{
  FnlRange range = fnl_frames_get_range (session, FNL_FRAME_GAME, frame);
  FnlRange around = fnl_frames_get_surroundings (session, frame, NEIGHBOURS);
  g_autoptr (GArray) suspects =
      fnl_suspects_list (session, frame, around, wait_pattern, cancellable, error);
  g_autoptr (FnlFrameLimits) limits =
      suspects != NULL ? fnl_frame_limits_new (session, range, wait_pattern, cancellable, error)
                       : NULL;
  FnlExplanation *self;

  if (limits == NULL)
    return NULL;

  self = g_new (FnlExplanation, 1);
  *self = (FnlExplanation){
    .frame = frame,
    .length = fnl_range_length (range),
    .median = fnl_frames_get_median (session, around),
    .limit = { .thread = FNL_ID_NONE },
    .suspects = suspect_table_new (session, suspects),
    .nearby = fnl_nearby_table_new (session, fnl_frames_get_surroundings (session, frame, 1)),
    .path = fnl_frame_path_new (session, frame, wait_pattern),
  };

  if (frame - limits->first_frame < limits->n_frames)
    self->limit = limits->frames[frame - limits->first_frame];

  self->steps = fnl_frame_path_table_new (session, self->path);
  self->verdict = dup_verdict (self, session, suspects);

  return self;
}

void
fnl_explanation_free (FnlExplanation *self)
{
  fnl_table_unref (self->suspects);
  fnl_table_unref (self->nearby);
  fnl_table_unref (self->steps);
  fnl_frame_path_free (self->path);
  g_free (self->verdict);
  g_free (self);
}
