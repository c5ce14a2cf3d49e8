#include "config.h"

#include "fnl-unwind-rule.h"

#include <dwarf.h>

#define CFA_INDEX FNL_N_REGISTERS
#define MAX_OPS 64

/* The dynamic linker's entry point has no unwind rules, and calls the libraries' constructors. Code
 * within this many bytes of it counts as the outermost frame. */
#define ENTRY_SIZE 64

static const FnlRegister saved_registers[FNL_N_SAVED_REGISTERS] = {
  FNL_REGISTER_IP,  FNL_REGISTER_BP,  FNL_REGISTER_BX,  FNL_REGISTER_R12,
  FNL_REGISTER_R13, FNL_REGISTER_R14, FNL_REGISTER_R15,
};

#define PRESERVED                                                                                  \
  (1U << FNL_REGISTER_BP | 1U << FNL_REGISTER_BX | 1U << FNL_REGISTER_R12 | 1U << FNL_REGISTER_R13 \
   | 1U << FNL_REGISTER_R14 | 1U << FNL_REGISTER_R15)

static void
free_expressions (FnlExpression *expressions)
{
  for (int i = 0; i <= CFA_INDEX; i++)
    g_free (expressions[i].ops);
  g_free (expressions);
}

void
fnl_unwind_rule_clear (FnlUnwindRule *self)
{
  g_clear_pointer (&self->expressions, free_expressions);
}

/* Copies the DWARF expression of each register, and of the CFA, from @frame. A register that @frame
 * does not describe gets an empty expression. */
static FnlRuleKind
read_expressions (FnlUnwindRule *self, Dwarf_Frame *frame)
{
  self->expressions = g_new0 (FnlExpression, CFA_INDEX + 1);

  for (int i = 0; i <= CFA_INDEX; i++)
    {
      Dwarf_Op buffer[3];
      Dwarf_Op *ops;
      gsize n_ops;
      int result = i == CFA_INDEX ? dwarf_frame_cfa (frame, &ops, &n_ops)
                                  : dwarf_frame_register (frame, i, buffer, &ops, &n_ops);

      if (result != 0 || n_ops > MAX_OPS)
        return FNL_RULE_DEAD_END;

      /* libdw marks a register as "undefined" by no operations and a non-NULL `ops`. An undefined
       * IP means that there is no caller. */
      if (i == FNL_REGISTER_IP && n_ops == 0 && ops != NULL)
        return FNL_RULE_ENTRY;

      self->expressions[i] = (FnlExpression){ g_memdup2 (ops, n_ops * sizeof *ops), n_ops };
    }

  return FNL_RULE_EXPRESSIONS;
}

/* Whether @expression is the CFA itself, which is what SP becomes by default. */
static gboolean
is_cfa (const FnlExpression *expression)
{
  return expression->n_ops == 2 && expression->ops[0].atom == DW_OP_call_frame_cfa
         && expression->ops[1].atom == DW_OP_stack_value;
}

static gboolean
find_slot (const FnlExpression *expression, gint16 *slot)
{
  const Dwarf_Op *ops = expression->ops;

  if (expression->n_ops == 0)
    return TRUE;
  if (expression->n_ops != 2 || ops[0].atom != DW_OP_call_frame_cfa
      || ops[1].atom != DW_OP_plus_uconst)
    return FALSE;

  *slot = (gint16) ops[1].number;

  return *slot != 0 && *slot == (gint64) ops[1].number;
}

static gboolean
simplify (FnlUnwindRule *self)
{
  const FnlExpression *cfa = &self->expressions[CFA_INDEX];
  const FnlExpression *sp = &self->expressions[FNL_REGISTER_SP];

  if (self->is_signal || (sp->n_ops > 0 && !is_cfa (sp)) || cfa->n_ops != 1
      || cfa->ops->atom != DW_OP_bregx || cfa->ops->number >= FNL_N_REGISTERS
      || cfa->ops->number2 > G_MAXINT32)
    return FALSE;

  self->cfa_register = cfa->ops->number;
  self->cfa_offset = cfa->ops->number2;

  for (int i = 0; i < FNL_N_SAVED_REGISTERS; i++)
    if (!find_slot (&self->expressions[saved_registers[i]], &self->slots[i]))
      return FALSE;

  return self->slots[0] != 0;
}

static FnlRuleKind
read_frame (FnlUnwindRule *self, Dwarf_Frame *frame)
{
  bool is_signal = false;
  FnlRuleKind kind;

  if (dwarf_frame_info (frame, NULL, NULL, &is_signal) != FNL_REGISTER_IP)
    return FNL_RULE_DEAD_END;

  self->is_signal = is_signal;
  kind = read_expressions (self, frame);

  return kind == FNL_RULE_EXPRESSIONS && simplify (self) ? FNL_RULE_SIMPLE : kind;
}

void
fnl_unwind_rule_init (FnlUnwindRule *self, FnlCodePlace place)
{
  FnlModule *module = place.module;
  FnlFrameTable *table = fnl_module_get_frames (module);
  g_autoptr (Dwarf_Frame) frame = NULL;
  gboolean is_damaged;

  /* If the module has no usable file, follow the frame pointer only in JIT-generated code. Most
   * libraries use BP for other things, so following it in a library would silently skip callers. */
  *self = (FnlUnwindRule){ module->generator != 0 ? FNL_RULE_FRAME_POINTER : FNL_RULE_DEAD_END };
  if (table == NULL)
    return;

  frame = fnl_frame_table_dup_frame (table, place.address, &is_damaged);
  if (frame != NULL)
    self->kind = read_frame (self, frame);
  else if (!is_damaged && module->is_system && g_str_has_prefix (module->name, "ld-")
           && place.address - module->entry < ENTRY_SIZE)
    self->kind = FNL_RULE_ENTRY;
  else if (!is_damaged)
    self->kind = FNL_RULE_FRAME_POINTER;

  if (self->kind == FNL_RULE_DEAD_END)
    fnl_module_report (module, FNL_MODULE_DAMAGED, NULL);
  if (self->kind != FNL_RULE_EXPRESSIONS)
    fnl_unwind_rule_clear (self);
}

/* Restores a register from its stack @slot. Unwind rules do not say when an epilogue has popped a
 * register. Its slot then lies below SP, and it already has the caller's value, so it is left
 * alone. */
static void
restore (FnlRegisters *registers, FnlRegister which, const FnlStackMemory *memory, guint64 slot)
{
  guint64 value;

  if (fnl_stack_memory_read (memory, slot, &value))
    fnl_registers_set (registers, which, value);
  else if (slot >= memory->start)
    registers->known &= ~(1U << which);
}

static gboolean
apply_simple (const FnlUnwindRule *self, const FnlStackMemory *memory, FnlRegisters *registers)
{
  guint64 cfa = registers->values[self->cfa_register] + self->cfa_offset;
  guint64 ip;

  if (!fnl_registers_has (registers, self->cfa_register)
      || cfa <= registers->values[FNL_REGISTER_SP]
      || !fnl_stack_memory_read (memory, cfa + self->slots[0], &ip))
    return FALSE;

  registers->known &= PRESERVED;
  fnl_registers_set (registers, FNL_REGISTER_IP, ip);
  fnl_registers_set (registers, FNL_REGISTER_SP, cfa);

  for (int i = 1; i < FNL_N_SAVED_REGISTERS; i++)
    if (self->slots[i] != 0)
      restore (registers, saved_registers[i], memory, cfa + self->slots[i]);

  return TRUE;
}

static gboolean
apply_expressions (const FnlUnwindRule *self, const FnlStackMemory *memory, FnlRegisters *registers)
{
  FnlRegisters caller = *registers;
  gboolean is_value;
  guint64 cfa;

  if (!fnl_expression_evaluate (&self->expressions[CFA_INDEX], registers, memory, NULL, &cfa,
                                &is_value))
    return FALSE;

  caller.known &= PRESERVED;
  fnl_registers_set (&caller, FNL_REGISTER_SP, cfa);

  for (FnlRegister i = 0; i < FNL_N_REGISTERS; i++)
    {
      guint64 result;

      if (self->expressions[i].n_ops == 0)
        continue;

      if (!fnl_expression_evaluate (&self->expressions[i], registers, memory, &cfa, &result,
                                    &is_value))
        caller.known &= ~(1U << i);
      else if (is_value)
        fnl_registers_set (&caller, i, result);
      else
        restore (&caller, i, memory, result);
    }

  if (!fnl_registers_has (&caller, FNL_REGISTER_IP)
      || !fnl_registers_has (&caller, FNL_REGISTER_SP))
    return FALSE;

  /* The caller's SP must not be lower, except for a signal handler, which may run on a stack of its
   * own. */
  if (!self->is_signal && caller.values[FNL_REGISTER_SP] < registers->values[FNL_REGISTER_SP])
    return FALSE;

  *registers = caller;

  return TRUE;
}

static gboolean
follow_frame_pointer (const FnlStackMemory *memory, FnlRegisters *registers)
{
  guint64 frame = registers->values[FNL_REGISTER_BP];
  guint64 bp;
  guint64 ip;

  if (!fnl_registers_has (registers, FNL_REGISTER_BP) || frame % 8 != 0
      || frame < registers->values[FNL_REGISTER_SP] || !fnl_stack_memory_read (memory, frame, &bp)
      || !fnl_stack_memory_read (memory, frame + 8, &ip))
    return FALSE;

  registers->known = 0;
  fnl_registers_set (registers, FNL_REGISTER_BP, bp);
  fnl_registers_set (registers, FNL_REGISTER_IP, ip);
  fnl_registers_set (registers, FNL_REGISTER_SP, frame + 16);

  return TRUE;
}

gboolean
fnl_unwind_rule_apply (const FnlUnwindRule *self,
                       const FnlStackMemory *memory,
                       FnlRegisters *registers)
{
  switch (self->kind)
    {
    case FNL_RULE_SIMPLE:
      return apply_simple (self, memory, registers);
    case FNL_RULE_EXPRESSIONS:
      return apply_expressions (self, memory, registers);
    case FNL_RULE_FRAME_POINTER:
      return follow_frame_pointer (memory, registers);
    default:
      return FALSE;
    }
}

gboolean
fnl_unwind_rule_needs_bp (const FnlUnwindRule *self)
{
  if (self->kind == FNL_RULE_EXPRESSIONS)
    return self->expressions[CFA_INDEX].n_ops > 0
           && self->expressions[CFA_INDEX].ops->atom == DW_OP_breg0 + FNL_REGISTER_BP;

  return self->kind == FNL_RULE_FRAME_POINTER
         || (self->kind == FNL_RULE_SIMPLE && self->cfa_register == FNL_REGISTER_BP);
}

guint
fnl_unwind_rule_measure_pushes (const FnlUnwindRule *self)
{
  /* The return address and the saved BP take the first two slots below the CFA. */
  const int frame_record = -2 * (int) sizeof (guint64);
  int lowest = frame_record;

  for (int i = 0; i < FNL_N_SAVED_REGISTERS; i++)
    lowest = MIN (lowest, self->slots[i]);

  return frame_record - lowest;
}
