/* The stages of a comparison: reading the runs, judging what changed, and saying so. */

#pragma once

#include "fnl-change-estimate-private.h"
#include "fnl-compare.h"
#include "fnl-pairing-private.h"
#include "fnl-slow-frames-private.h"

/* With fewer frames in a run, nothing is decided. */
#define FNL_MIN_COMPARED_FRAMES 20

/* A running function with fewer samples than this in every run is left out. */
#define FNL_MIN_COMPARED_SAMPLES 20

/* One subject in one run. */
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

/* A thing that is followed through all runs: the frame time, a timer, a pass or a stat. */
typedef struct
{
  const char *name;
  const char *kind;
  gboolean is_cost;  /* a higher value is worse */
  gboolean is_total; /* a log's time for a whole thread or the GPU, which holds other subjects */
  FnlTime margin;    /* a change up to this may come from when the samples were taken */
  guint n_runs;
  FnlMeasurement runs[];
} FnlSubject;

typedef struct
{
  FnlSession *session;
  FnlRange range;
  GArray *lengths; /* FnlTime, one for each frame of the run */
  FnlSlowFrames slow_frames;
  FnlPairing pairing; /* maps the reference run, which is the first run after, to this one */
} FnlComparedRun;

typedef struct
{
  FnlComparedRun *runs; /* those before, then those after */
  guint n_runs;
  guint first_runs[FNL_N_SIDES + 1]; /* of each side; the last is the end */

  /* The reference run is cut into a grid of cells. All runs cover `n_cells` from `first_cell`
   * on. */
  guint n_grid_cells;
  guint first_cell;
  guint n_cells;

  FnlSubject *frame;
  GPtrArray *timers;    /* FnlSubject, matched by name and kind */
  GPtrArray *functions; /* FnlSubject; empty unless all runs have stack samples */
  GPtrArray *stats;
  GStringChunk *names;
} FnlSubjects;

/* Reads and pairs all runs of @query. Clear @self even after a failure. */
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

/* The part of @run that the cells cover. */
FnlStretch fnl_subjects_get_paired_stretch (const FnlSubjects *self, guint run);

/* Sets @cells to the mean per frame of @subject in each cell of @run. */
void fnl_subjects_read_cells (const FnlSubjects *self,
                              const FnlSubject *subject,
                              guint run,
                              double cells[FNL_MAX_CELLS]);

typedef struct
{
  const FnlSubject *subject;
  double means[FNL_N_SIDES]; /* per frame, over the cells */
  double change;
  double p_value;
  FnlChangeVerdict verdict;
  gboolean is_in_tail;      /* the subject causes new slow frames */
  gboolean is_only_in_tail; /* causes new slow frames, but its mean hardly grew */
} FnlChange;

typedef struct
{
  FnlChange frame;
  GArray *timers; /* FnlChange, ranked */
  GArray *stats;

  gboolean has_too_few_frames;
  gboolean frame_may_be_slower; /* a large slowdown is neither sure nor ruled out */
  FnlTailChange tail;
  double unpaired_length; /* the mean of frames that only runs after show, if suspiciously long */
} FnlJudgement;

/* Decides what changed. If it is cancelled, @self is incomplete and can only be cleared. */
void fnl_judgement_init (FnlJudgement *self,
                         const FnlSubjects *subjects,
                         double threshold,
                         GCancellable *cancellable);
void fnl_judgement_clear (FnlJudgement *self);

/* The translated name of @verdict. */
const char *fnl_change_verdict_get_title (FnlChangeVerdict verdict);

/* Sets the outcome, the number of regressions and the verdict of @self. The changes (FnlChange) of
 * the sampled @functions only add to the words. */
void fnl_comparison_conclude (FnlComparison *self,
                              const FnlSubjects *subjects,
                              const FnlJudgement *judgement,
                              const GArray *functions);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlSubjects, fnl_subjects_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlJudgement, fnl_judgement_clear)
