#include "config.h"

#include "fnl-expression.h"

#include <dwarf.h>

#define MAX_DEPTH 16

typedef struct
{
  guint64 values[MAX_DEPTH];
  guint depth;
} Operands;

static gboolean
push (Operands *operands, guint64 value)
{
  if (operands->depth == MAX_DEPTH)
    return FALSE;

  operands->values[operands->depth++] = value;

  return TRUE;
}

static gboolean
pop (Operands *operands, guint64 *value)
{
  if (operands->depth == 0)
    return FALSE;

  *value = operands->values[--operands->depth];

  return TRUE;
}

static gboolean
push_register (Operands *operands, const FnlRegisters *registers, guint64 which, guint64 offset)
{
  return fnl_registers_has (registers, which) && push (operands, registers->values[which] + offset);
}

static gboolean
apply_binary (Operands *operands, guint8 atom)
{
  guint64 a;
  guint64 b;

  if (!pop (operands, &b) || !pop (operands, &a))
    return FALSE;

  switch (atom)
    {
    case DW_OP_plus:
      return push (operands, a + b);
    case DW_OP_minus:
      return push (operands, a - b);
    case DW_OP_mul:
      return push (operands, a * b);
    case DW_OP_and:
      return push (operands, a & b);
    case DW_OP_or:
      return push (operands, a | b);
    case DW_OP_shl:
      return push (operands, b < 64 ? a << b : 0);
    case DW_OP_shr:
      return push (operands, b < 64 ? a >> b : 0);
    case DW_OP_ge:
      return push (operands, (gint64) a >= (gint64) b);
    case DW_OP_lt:
      return push (operands, (gint64) a < (gint64) b);
    default:
      return FALSE;
    }
}

static gboolean
apply (Operands *operands,
       const Dwarf_Op *op,
       const FnlRegisters *registers,
       const FnlStackMemory *memory)
{
  guint64 top;

  switch (op->atom)
    {
    case DW_OP_lit0 ... DW_OP_lit31:
      return push (operands, op->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
      return push (operands, op->number);
    case DW_OP_breg0 ... DW_OP_breg31:
      return push_register (operands, registers, op->atom - DW_OP_breg0, op->number);
    case DW_OP_bregx:
      return push_register (operands, registers, op->number, op->number2);
    case DW_OP_regx:
      return push_register (operands, registers, op->number, 0);
    case DW_OP_plus_uconst:
      return pop (operands, &top) && push (operands, top + op->number);
    case DW_OP_deref:
      return pop (operands, &top) && fnl_stack_memory_read (memory, top, &top)
             && push (operands, top);
    case DW_OP_drop:
      return pop (operands, &top);
    case DW_OP_stack_value:
    case DW_OP_nop:
      return TRUE;
    default:
      return apply_binary (operands, op->atom);
    }
}

gboolean
fnl_expression_evaluate (const FnlExpression *self,
                         const FnlRegisters *registers,
                         const FnlStackMemory *memory,
                         const guint64 *cfa,
                         guint64 *result,
                         gboolean *is_value)
{
  Operands operands = { .depth = 0 };

  *is_value = FALSE;

  for (gsize i = 0; i < self->n_ops; i++)
    {
      const Dwarf_Op *op = &self->ops[i];

      if (op->atom == DW_OP_call_frame_cfa ? cfa == NULL || !push (&operands, *cfa)
                                           : !apply (&operands, op, registers, memory))
        return FALSE;

      *is_value = op->atom == DW_OP_stack_value || op->atom == DW_OP_regx;
    }

  return pop (&operands, result);
}
