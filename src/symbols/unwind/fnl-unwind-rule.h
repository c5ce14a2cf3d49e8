/* How to get from one instruction's registers to those of its caller, in a form that is quick to
 * apply. libdw works it out once for each address. */

#pragma once

#include "fnl-expression.h"
#include "fnl-symbols-private.h"

/* The return address, and the registers that a function must preserve. */
#define FNL_N_SAVED_REGISTERS 7

typedef enum
{
  FNL_RULE_UNREAD,
  FNL_RULE_SIMPLE,        /* registers are saved at offsets from a register plus an offset */
  FNL_RULE_EXPRESSIONS,   /* anything else that the module describes */
  FNL_RULE_FRAME_POINTER, /* the module has no unwind rule, so the frame pointer is followed */
  FNL_RULE_ENTRY,         /* there is no caller */
  FNL_RULE_DEAD_END,      /* the module cannot be used */
} FnlRuleKind;

/* All zeros is a rule that has not been read. */
typedef struct
{
  guint8 kind; /* FnlRuleKind */
  guint8 cfa_register;
  guint8 is_signal; /* the caller was interrupted, so its address is not a return address */
  gint16 slots[FNL_N_SAVED_REGISTERS]; /* from the CFA; 0 for a register that is unchanged */
  gint32 cfa_offset;
  FnlExpression *expressions; /* for each register, and then for the CFA */
} FnlUnwindRule;

void fnl_unwind_rule_init (FnlUnwindRule *self, FnlCodePlace place);
void fnl_unwind_rule_clear (FnlUnwindRule *self);

/* Turns @registers into the caller's. When that fails they stay as they were. */
gboolean fnl_unwind_rule_apply (const FnlUnwindRule *self,
                                const FnlStackMemory *memory,
                                FnlRegisters *registers);

/* Whether the rule finds the frame through BP. */
gboolean fnl_unwind_rule_needs_bp (const FnlUnwindRule *self);

/* How many bytes of registers the function pushes after BP. Only for a rule that needs BP. */
guint fnl_unwind_rule_measure_pushes (const FnlUnwindRule *self);
