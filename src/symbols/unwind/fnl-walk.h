/* The state of unwinding one copy of a stack. */

#pragma once

#include "fnl-unwind-rule.h"

struct _FnlUnwinder
{
  FnlModuleSet *modules;
  GArray *rules; /* a cache of FnlUnwindRule, indexed by FnlCodeId */
};

typedef struct
{
  FnlUnwinder *unwinder;
  FnlAddressSpace *space;
  FnlStackMemory memory;
  FnlUnwoundStack *result;
} FnlWalk;

/* The frame that unwinding has reached, which is the last one in the walk's result. */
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

/* Finishes unwinding from @stuck, a frame that needs the unknown BP, by guessing BP. Frames are
 * added only if a guess leads to the thread's entry point. */
gboolean fnl_walk_guess_bp (const FnlWalk *walk, const FnlWalkCursor *stuck);
