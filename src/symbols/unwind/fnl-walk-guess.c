/* Guesses the frame pointer (BP) of a blocked thread, which /proc does not report. */

#include "config.h"

#include "fnl-machine-code.h"
#include "fnl-walk.h"

/* The most candidate values of BP for which one search unwinds the stack. */
#define MAX_GUESSES 64

/* The search for the BP of the `stuck` frame, which cannot be unwound without it. */
typedef struct
{
  const FnlWalk *walk;
  const FnlWalkCursor *stuck;
  guint n_frames;        /* the number of frames unwound so far, including the one that needs BP */
  FnlCodePlace function; /* the start of the function that needs BP; its address is 0 if unknown */
  guint n_walks;
} Search;

/* How well a candidate BP explains the stack. Uninitialised variables still hold the frames of
 * earlier calls, so unwinding from a wrong BP may reach the thread's entry point too. */
typedef enum
{
  FIT_NONE,
  FIT_DOUBTFUL,
  FIT_GOOD,
} Fit;

static FnlCodePlace
find_function (FnlCodePlace place)
{
  FnlFrameTable *table = place.module != NULL ? fnl_module_get_frames (place.module) : NULL;

  place.address = table != NULL ? fnl_frame_table_find_function (table, place.address) : 0;

  return place;
}

static FnlCodePlace
get_frame (const Search *search, guint index)
{
  return fnl_module_set_get_place (search->walk->unwinder->modules,
                                   search->walk->result->frames[index]);
}

static gboolean
is_in_stuck_function (const Search *search, FnlCodePlace place)
{
  return place.module == search->function.module && search->function.address != 0
         && find_function (place).address == search->function.address;
}

static gboolean
calls_stuck_function (const Search *search, FnlCodePlace place)
{
  guint64 target;

  return place.module == search->function.module && fnl_code_is_call (place, &target) && target != 0
         && target == search->function.address;
}

/* Finds the call instruction before the return address of the frame at @bp. Returns FALSE if there
 * is none, in which case @bp is no frame pointer. */
static gboolean
find_call (const Search *search, guint64 bp, FnlCodePlace *call, guint64 *target)
{
  guint64 ip;

  if (!fnl_stack_memory_read (&search->walk->memory, bp + 8, &ip))
    return FALSE;

  *call = fnl_address_space_find (search->walk->space, ip - 1);

  return fnl_code_is_call (*call, target);
}

/* Unwinds the rest of the stack with @bp as the missing BP, and rates how well that fits. The
 * frames stay in the walk's result. */
static Fit
try_bp (Search *search, guint64 bp)
{
  FnlUnwoundStack *result = search->walk->result;
  FnlWalkCursor cursor = *search->stuck;
  gboolean calls_another;
  FnlCodePlace call;
  guint64 target;

  if (!find_call (search, bp, &call, &target))
    return FIT_NONE;

  search->n_walks++;
  result->n_frames = search->n_frames;
  fnl_registers_set (&cursor.registers, FNL_REGISTER_BP, bp);
  if (fnl_walk_from (search->walk, &cursor) != FNL_WALK_ENTRY)
    return FIT_NONE;

  /* The return address at @bp may follow a call to a function other than the one that needs BP.
   * That does not rule @bp out: the callee may be a PLT stub, or may have made a tail call. */
  calls_another = target != 0 && !calls_stuck_function (search, call);

  for (guint i = search->n_frames; i < result->n_frames; i++)
    {
      FnlCodePlace frame = get_frame (search, i);

      /* The function that needs BP shows up among its own callers, so the frame at @bp is stale: it
       * is left from a call that this function made before an alloca(). */
      if (calls_another && is_in_stuck_function (search, frame))
        return FIT_NONE;

      /* This frame calls the function that needs BP, yet the frame just inside it is of another
       * function. So the true BP is probably further up the stack than @bp. */
      if (calls_stuck_function (search, frame)
          && !is_in_stuck_function (search, get_frame (search, i - 1)))
        return FIT_DOUBTFUL;
    }

  return calls_another ? FIT_DOUBTFUL : FIT_GOOD;
}

/* Predicts BP from SP and the function's prologue. That is right unless the function uses alloca()
 * or the like. */
static guint64
predict_bp (const Search *search)
{
  const FnlWalkCursor *stuck = search->stuck;
  FnlCodeId code = search->walk->result->frames[search->n_frames - 1];

  return stuck->registers.values[FNL_REGISTER_SP]
         + fnl_unwind_rule_measure_pushes (
             fnl_unwinder_get_rule (search->walk->unwinder, code, stuck->place))
         + fnl_code_measure_variables (search->function, stuck->place.address);
}

/* Searches the stack for the frame pointer (BP) that @stuck needs to be unwound: a 16-byte aligned
 * slot followed by a return address. Tries the slot that the function's prologue predicts, then
 * each from SP upwards. Once it has a doubtful match, it tries only slots whose return address
 * follows a direct call to @stuck's function. */
gboolean
fnl_walk_guess_bp (const FnlWalk *walk, const FnlWalkCursor *stuck)
{
  Search search = { walk, stuck, walk->result->n_frames, find_function (stuck->place) };
  guint64 slot = (stuck->registers.values[FNL_REGISTER_SP] + 15) & ~(guint64) 15;
  guint64 best = predict_bp (&search);
  Fit fit = try_bp (&search, best);

  for (; fit != FIT_GOOD && search.n_walks < MAX_GUESSES
         && slot - walk->memory.start < walk->memory.size;
       slot += 16)
    {
      FnlCodePlace call;
      guint64 target;
      Fit other;

      if (fit == FIT_DOUBTFUL
          && !(find_call (&search, slot, &call, &target) && calls_stuck_function (&search, call)))
        continue;

      if ((other = try_bp (&search, slot)) > fit)
        {
          fit = other;
          best = slot;
        }
    }

  if (fit == FIT_DOUBTFUL)
    try_bp (&search, best);
  else if (fit == FIT_NONE)
    walk->result->n_frames = search.n_frames;

  return fit != FIT_NONE;
}
