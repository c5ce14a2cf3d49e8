/* Finds the BP of a blocked thread, which /proc does not tell. */

#include "config.h"

#include "fnl-machine-code.h"
#include "fnl-walk.h"

/* How many walks one search may try. */
#define MAX_GUESSES 64

/* The search for the BP of the stuck frame: the one that cannot be unwound without BP. */
typedef struct
{
  const FnlWalk *walk;
  const FnlWalkCursor *stuck;
  guint n_frames;        /* how many frames the walk has, up to the stuck one */
  FnlCodePlace function; /* the start of the stuck function; its address is 0 if that is unknown */
  guint n_walks;
} Search;

/* How well a value of BP explains the stack. A function's unused variables hold the frames of
 * earlier calls, so that a walk from one of those may reach the entry too. */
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

/* The call that would have made the frame at @bp, if there is one. */
static gboolean
find_call (const Search *search, guint64 bp, FnlCodePlace *call, guint64 *target)
{
  guint64 ip;

  if (!fnl_stack_memory_read (&search->walk->memory, bp + 8, &ip))
    return FALSE;

  *call = fnl_address_space_find (search->walk->space, ip - 1);

  return fnl_code_is_call (*call, target);
}

/* Walks the stack with @bp as the stuck frame's BP, and rates how well it fits. The frames stay in
 * the walk's result. */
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

  /* A call to another function does not rule @bp out: that function may be a stub, or may have made
   * a tail call to the stuck one. */
  calls_another = target != 0 && !calls_stuck_function (search, call);

  for (guint i = search->n_frames; i < result->n_frames; i++)
    {
      FnlCodePlace frame = get_frame (search, i);

      /* The frame at @bp is left over from a call that the stuck function itself made before an
       * alloca(). */
      if (calls_another && is_in_stuck_function (search, frame))
        return FIT_NONE;

      /* The walk has mistaken the stuck function's true frame for that of another function. */
      if (calls_stuck_function (search, frame)
          && !is_in_stuck_function (search, get_frame (search, i - 1)))
        return FIT_DOUBTFUL;
    }

  return calls_another ? FIT_DOUBTFUL : FIT_GOOD;
}

/* Predicts BP from the function's prologue. That is right unless it uses alloca() or the like. */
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

/* BP points to a 16-aligned slot that is followed by a return address. The predicted slot is tried
 * first, then all from SP upwards. A doubtful slot is replaced only by one whose return address
 * follows a call to the stuck function. */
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
