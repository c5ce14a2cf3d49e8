#include "config.h"

#include "fnl-walk.h"

#include "fnl-machine-code.h"

const FnlUnwindRule *
fnl_unwinder_get_rule (FnlUnwinder *self, FnlCodeId code, FnlCodePlace place)
{
  FnlUnwindRule *rule;

  if (code >= self->rules->len)
    g_array_set_size (self->rules, code + 1);

  rule = &g_array_index (self->rules, FnlUnwindRule, code);
  if (rule->kind == FNL_RULE_UNREAD)
    fnl_unwind_rule_init (rule, place);

  return rule;
}

FnlWalkEnd
fnl_walk_from (const FnlWalk *walk, FnlWalkCursor *cursor)
{
  FnlUnwoundStack *result = walk->result;
  FnlRegisters *registers = &cursor->registers;
  FnlCodeId code = result->frames[result->n_frames - 1];

  while (code != FNL_CODE_ID_UNKNOWN)
    {
      const FnlUnwindRule *rule = fnl_unwinder_get_rule (walk->unwinder, code, cursor->place);
      guint64 target;
      guint64 ip;

      if (rule->kind == FNL_RULE_ENTRY)
        return FNL_WALK_ENTRY;
      if (result->n_frames == FNL_MAX_STACK_FRAMES)
        return FNL_WALK_CUT;
      if (!fnl_unwind_rule_apply (rule, &walk->memory, registers))
        return !fnl_registers_has (registers, FNL_REGISTER_BP) && fnl_unwind_rule_needs_bp (rule)
                   ? FNL_WALK_LACKS_BP
                   : FNL_WALK_CUT;

      /* A return address may already belong to the next line or function, so subtract 1 to land in
       * the call instruction. */
      ip = registers->values[FNL_REGISTER_IP];
      cursor->place = fnl_address_space_find (walk->space, rule->is_signal ? ip : ip - 1);

      if (cursor->place.module == NULL)
        return ip != 0 ? FNL_WALK_UNKNOWN_ADDRESS : FNL_WALK_CUT;
      if (rule->kind == FNL_RULE_FRAME_POINTER && !fnl_code_is_call (cursor->place, &target))
        return FNL_WALK_CUT;

      code = fnl_module_set_intern (walk->unwinder->modules, cursor->place);
      result->frames[result->n_frames++] = code;
    }

  return FNL_WALK_CUT;
}
