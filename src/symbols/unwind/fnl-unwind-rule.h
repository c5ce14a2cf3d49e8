/* An unwind rule: how to get from the registers at one instruction to those of its caller, in a
 * form that is quick to apply. It is derived from libdw once for each address. */

#pragma once

#include "fnl-expression.h"
#include "fnl-symbols-private.h"

/* The registers that a simple rule restores: the return address, and the six callee-saved ones. */
#define FNL_N_SAVED_REGISTERS 7

typedef enum
{
  FNL_RULE_UNREAD,
  /* The CFA is a register plus an offset, and registers are saved at offsets from it. */
  FNL_RULE_SIMPLE,
  FNL_RULE_EXPRESSIONS,   /* any other rule in .eh_frame; its DWARF expressions are evaluated */
  FNL_RULE_FRAME_POINTER, /* .eh_frame has no rule here, so the frame pointer is followed */
  FNL_RULE_ENTRY,         /* a thread's entry point, which has no caller */
  FNL_RULE_DEAD_END,      /* the module is unreadable or damaged, so unwinding stops */
} FnlRuleKind;

/* A zero-filled struct is a rule that has not been read yet. */
typedef struct
{
  guint8 kind; /* FnlRuleKind */
  guint8 cfa_register;
  /* A signal frame: the caller's IP is the interrupted instruction, not a return address. */
  guint8 is_signal;
  /* Where each register is saved, as an offset from the CFA; 0 if the register is unchanged. */
  gint16 slots[FNL_N_SAVED_REGISTERS];
  gint32 cfa_offset;
  /* One expression for each register, then one for the CFA; only for FNL_RULE_EXPRESSIONS. */
  FnlExpression *expressions;
} FnlUnwindRule;

void fnl_unwind_rule_init (FnlUnwindRule *self, FnlCodePlace place);
void fnl_unwind_rule_clear (FnlUnwindRule *self);

/* Turns @registers into the caller's. When that fails they stay as they were. */
gboolean fnl_unwind_rule_apply (const FnlUnwindRule *self,
                                const FnlStackMemory *memory,
                                FnlRegisters *registers);

/* Whether the rule needs the frame pointer (BP) to find the caller. */
gboolean fnl_unwind_rule_needs_bp (const FnlUnwindRule *self);

/* How many bytes of registers the function pushes after BP. Only for a rule that needs BP. */
guint fnl_unwind_rule_measure_pushes (const FnlUnwindRule *self);
