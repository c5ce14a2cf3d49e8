/* One walk up a stack copy. */

#pragma once

#include "fnl-unwind-rule.h"

struct _FnlUnwinder
{
  FnlModuleSet *modules;
  GArray *rules; /* FnlUnwindRule, by FnlCodeId */
};

typedef struct
{
  FnlUnwinder *unwinder;
  FnlAddressSpace *space;
  FnlStackMemory memory;
  FnlUnwoundStack *result;
} FnlWalk;

/* The frame that a walk has reached, which is the last of its result. */
typedef struct
{
  FnlRegisters registers;
  FnlCodePlace place;
} FnlWalkCursor;

typedef enum
{
  FNL_WALK_ENTRY,
  FNL_WALK_CUT,
  FNL_WALK_UNKNOWN_ADDRESS,
  FNL_WALK_LACKS_BP,
} FnlWalkEnd;

/* The unwind rule for @code, which is at @place. The result is valid until the next call. */
const FnlUnwindRule *fnl_unwinder_get_rule (FnlUnwinder *self, FnlCodeId code, FnlCodePlace place);

/* Unwinds from @cursor as far as possible, and adds the frames to the walk's result. */
FnlWalkEnd fnl_walk_from (const FnlWalk *walk, FnlWalkCursor *cursor);

/* Finishes a walk that lacks BP at @stuck, by guessing BP. Frames are added only if the walk then
 * reaches the thread's entry. */
gboolean fnl_walk_guess_bp (const FnlWalk *walk, const FnlWalkCursor *stuck);
