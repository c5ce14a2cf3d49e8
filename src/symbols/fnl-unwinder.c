#include "config.h"

#include "fnl-unwinder.h"

#include "unwind/fnl-walk.h"

#if defined(__x86_64__) && defined(__LP64__)
#define CAN_UNWIND TRUE
#else
#define CAN_UNWIND FALSE
#endif

FnlUnwinder *
fnl_unwinder_new (FnlModuleSet *modules)
{
  FnlUnwinder *self;

  g_return_val_if_fail (modules != NULL, NULL);

  self = g_new0 (FnlUnwinder, 1);
  self->modules = fnl_module_set_ref (modules);
  self->rules = g_array_new (FALSE, TRUE, sizeof (FnlUnwindRule));
  g_array_set_clear_func (self->rules, (GDestroyNotify) fnl_unwind_rule_clear);

  return self;
}

void
fnl_unwinder_free (FnlUnwinder *self)
{
  g_array_unref (self->rules);
  fnl_module_set_unref (self->modules);
  g_free (self);
}

void
fnl_unwinder_unwind (FnlUnwinder *self,
                     FnlAddressSpace *space,
                     const FnlStackCopy *copy,
                     FnlUnwoundStack *result)
{
  FnlWalkCursor cursor = { 0 };
  FnlWalk walk;
  FnlWalkEnd end;

  g_return_if_fail (self != NULL && space != NULL && copy != NULL && result != NULL);
  g_return_if_fail (copy->stack != NULL || copy->stack_size == 0);

  cursor.registers = copy->registers;
  if (fnl_registers_has (&copy->registers, FNL_REGISTER_IP))
    cursor.place = fnl_address_space_find (space, copy->registers.values[FNL_REGISTER_IP]);

  result->frames[0] = fnl_module_set_intern (self->modules, cursor.place);
  result->n_frames = 1;
  result->is_whole = FALSE;
  result->is_guess = FALSE;
  result->met_unknown_address = cursor.place.module == NULL;

  if (!CAN_UNWIND || copy->is_32_bit || cursor.place.module == NULL
      || !fnl_registers_has (&copy->registers, FNL_REGISTER_SP))
    return;

  walk = (FnlWalk){
    .unwinder = self,
    .space = space,
    .memory = { copy->registers.values[FNL_REGISTER_SP], copy->stack, copy->stack_size },
    .result = result,
  };
  end = fnl_walk_from (&walk, &cursor);

  result->is_guess = end == FNL_WALK_LACKS_BP && fnl_walk_guess_bp (&walk, &cursor);
  result->is_whole = end == FNL_WALK_ENTRY || result->is_guess;
  result->met_unknown_address = end == FNL_WALK_UNKNOWN_ADDRESS;
}
