/* Evaluates the DWARF expressions that occur in unwind rules: for PLT stubs, signal frames, and
 * functions that realign the stack. */

#pragma once

#include <elfutils/libdw.h>

#include "fnl-stack-memory.h"
#include "fnl-unwinder.h"

typedef struct
{
  Dwarf_Op *ops;
  gsize n_ops;
} FnlExpression;

/* @cfa is the canonical frame address, or NULL when the expression computes the CFA itself.
 * @is_value says whether @result is a register's value, or the address where it is saved. Fails if
 * the expression needs an unknown register, or memory outside the stack copy. */
gboolean fnl_expression_evaluate (const FnlExpression *self,
                                  const FnlRegisters *registers,
                                  const FnlStackMemory *memory,
                                  const guint64 *cfa,
                                  guint64 *result,
                                  gboolean *is_value);

static inline gboolean
fnl_registers_has (const FnlRegisters *registers, guint64 which)
{
  return which < FNL_N_REGISTERS && (registers->known & 1U << which) != 0;
}
