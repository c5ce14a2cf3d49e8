/* The stages of a comparison: reading the runs, judging what changed, and wording the verdict. */

#pragma once

#include "fnl-change-estimate-private.h"
#include "fnl-compare.h"
#include "fnl-pairing-private.h"
#include "fnl-slow-frames-private.h"

/* A comparison is undecided if any run has fewer frames than this. */
#define FNL_MIN_COMPARED_FRAMES 20

/* A running function with fewer samples than this in every run is left out. */
#define FNL_MIN_COMPARED_SAMPLES 20

/* The values of one timer, stat or function, or of the frame time, in one run. */
typedef struct
{
  FnlFrameSeries values; /* a timer's exclusive time, or a stat's value */
  double total;
  double in_slow_frames; /* the part of `total` that lies in slow frames */
  double inclusive;
  guint64 count;
  double highest;
  FnlRange highest_frame;
} FnlMeasurement;

/* Something that is compared across the runs: the frame time, a timer, a pass, a stat or a
 * function. */
typedef struct
{
  const char *name;
  const char *kind;
  gboolean is_cost; /* a higher value is worse */
  /* Set for a frame log's total for a thread or the GPU, which includes other timers' time. */
  gboolean is_total;
  /* A change up to this size may be an artefact of when the samples were taken. */
  FnlTime margin;
  guint n_runs;
  FnlMeasurement runs[];
} FnlSubject;

typedef struct
{
  FnlSession *session;
  FnlRange range;
  GArray *lengths; /* FnlTime, one for each frame of the run */
  FnlSlowFrames slow_frames;
  /* Maps positions in the reference run (the first FNL_AFTER run) to this run. */
  FnlPairing pairing;
} FnlComparedRun;

typedef struct
{
  FnlComparedRun *runs; /* the FNL_BEFORE runs, then the FNL_AFTER runs */
  guint n_runs;
  guint first_runs[FNL_N_SIDES + 1]; /* each side's first index in `runs`, then `n_runs` */

  /* The frames of the reference run (the first FNL_AFTER run) are cut into `n_grid_cells` equal
   * ranges, called cells. The `n_cells` cells from `first_cell` on have a match in every run. */
  guint n_grid_cells;
  guint first_cell;
  guint n_cells;

  FnlSubject *frame;
  GPtrArray *timers;    /* FnlSubject; timers are matched across runs by name and kind */
  GPtrArray *functions; /* FnlSubject; empty unless all runs have stack samples */
  GPtrArray *stats;
  GStringChunk *names;
} FnlSubjects;

/* Reads all runs of @query, and aligns them with each other. Clear @self even after a failure. */
gboolean fnl_subjects_init (FnlSubjects *self,
                            const FnlCompareQuery *query,
                            GCancellable *cancellable,
                            GError **error);
void fnl_subjects_clear (FnlSubjects *self);

static inline guint
fnl_subjects_count_runs (const FnlSubjects *self, FnlSide side)
{
  return self->first_runs[side + 1] - self->first_runs[side];
}

/* The part of @run that shows the moments of the game which all runs have. */
FnlRunPart fnl_subjects_get_paired_stretch (const FnlSubjects *self, guint run);

/* Fills @cells with the mean per frame of @subject in each aligned range of frames of @run. */
void fnl_subjects_read_cells (const FnlSubjects *self,
                              const FnlSubject *subject,
                              guint run,
                              double cells[FNL_MAX_CELLS]);

typedef struct
{
  const FnlSubject *subject;
  double means[FNL_N_SIDES]; /* each side's mean per frame, over the part that all runs share */
  double change;
  double p_value;
  FnlChangeVerdict verdict;
  gboolean is_in_tail;      /* the timer or function causes new slow frames */
  gboolean is_only_in_tail; /* it causes new slow frames, but its mean hardly grew */
} FnlChange;

typedef struct
{
  FnlChange frame;
  GArray *timers; /* FnlChange, the most important first */
  GArray *stats;

  gboolean has_too_few_frames;
  gboolean frame_may_be_slower; /* a large slowdown is neither shown nor ruled out */
  FnlTailChange tail;
  /* The mean length of the new runs' frames that match nothing in the baseline, if they are
   * suspiciously long; otherwise 0. */
  double unpaired_length;
} FnlJudgement;

/* Decides what changed. If it is cancelled, @self is incomplete and can only be cleared. */
void fnl_judgement_init (FnlJudgement *self,
                         const FnlSubjects *subjects,
                         double threshold,
                         GCancellable *cancellable);
void fnl_judgement_clear (FnlJudgement *self);

/* The translated name of @verdict. */
const char *fnl_change_verdict_get_title (FnlChangeVerdict verdict);

/* Sets the outcome, the number of regressions and the verdict of @self. @functions (FnlChange),
 * from stack samples, affect only the verdict's text and never the outcome. */
void fnl_comparison_conclude (FnlComparison *self,
                              const FnlSubjects *subjects,
                              const FnlJudgement *judgement,
                              const GArray *functions);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlSubjects, fnl_subjects_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlJudgement, fnl_judgement_clear)
