/* Evaluates the DWARF expressions that unwind rules have: those of PLT stubs, of signal frames, and
 * of functions that realign the stack. */

#pragma once

#include <elfutils/libdw.h>

#include "fnl-stack-memory.h"
#include "fnl-unwinder.h"

typedef struct
{
  Dwarf_Op *ops;
  gsize n_ops;
} FnlExpression;

/* @cfa is the canonical frame address, or NULL while that itself is evaluated. @is_value says
 * whether @result is a register's value, as opposed to the address where that is saved. Fails if
 * the expression needs what is not known. */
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
