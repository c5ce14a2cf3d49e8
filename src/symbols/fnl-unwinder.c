#include "config.h"

#include "fnl-unwinder.h"

#include "unwind/fnl-machine-code.h"
#include "unwind/fnl-unwind-rule.h"

#if defined(__x86_64__) && defined(__LP64__)
#define CAN_UNWIND TRUE
#else
#define CAN_UNWIND FALSE
#endif

/* How many walks the search for BP may try. */
#define MAX_GUESSES 64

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
} Walk;

/* The frame that a walk has reached, which is the last of its result. */
typedef struct
{
  FnlRegisters registers;
  FnlCodePlace place;
} Cursor;

typedef enum
{
  END_ENTRY,
  END_CUT,
  END_UNKNOWN_ADDRESS,
  END_LACKS_BP,
} End;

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

/* Valid until the next call. */
static const FnlUnwindRule *
get_rule (FnlUnwinder *self, FnlCodeId code, FnlCodePlace place)
{
  FnlUnwindRule *rule;

  if (code >= self->rules->len)
    g_array_set_size (self->rules, code + 1);

  rule = &g_array_index (self->rules, FnlUnwindRule, code);
  if (rule->kind == FNL_RULE_UNREAD)
    fnl_unwind_rule_init (rule, place);

  return rule;
}

static End
walk_from (const Walk *walk, Cursor *cursor)
{
  FnlUnwoundStack *result = walk->result;
  FnlRegisters *registers = &cursor->registers;
  FnlCodeId code = result->frames[result->n_frames - 1];

  while (code != FNL_CODE_ID_UNKNOWN)
    {
      const FnlUnwindRule *rule = get_rule (walk->unwinder, code, cursor->place);
      guint64 target;
      guint64 ip;

      if (rule->kind == FNL_RULE_ENTRY)
        return END_ENTRY;
      if (result->n_frames == FNL_MAX_STACK_FRAMES)
        return END_CUT;
      if (!fnl_unwind_rule_apply (rule, &walk->memory, registers))
        return !fnl_registers_has (registers, FNL_REGISTER_BP) && fnl_unwind_rule_needs_bp (rule)
                   ? END_LACKS_BP
                   : END_CUT;

      /* A return address may already belong to the next line or function, so use the call's. */
      ip = registers->values[FNL_REGISTER_IP];
      cursor->place = fnl_address_space_find (walk->space, rule->is_signal ? ip : ip - 1);

      if (cursor->place.module == NULL)
        return ip != 0 ? END_UNKNOWN_ADDRESS : END_CUT;
      if (rule->kind == FNL_RULE_FRAME_POINTER && !fnl_code_is_call (cursor->place, &target))
        return END_CUT;

      code = fnl_module_set_intern (walk->unwinder->modules, cursor->place);
      result->frames[result->n_frames++] = code;
    }

  return END_CUT;
}

/* Walks on from @stuck, which is frame number @n_frames, as if BP were @bp. */
static gboolean
walk_with_bp (const Walk *walk, const Cursor *stuck, guint n_frames, guint64 bp)
{
  Cursor cursor = *stuck;

  walk->result->n_frames = n_frames;
  fnl_registers_set (&cursor.registers, FNL_REGISTER_BP, bp);

  return walk_from (walk, &cursor) == END_ENTRY;
}

static FnlCodePlace
find_function (FnlCodePlace place)
{
  FnlFrameTable *table = place.module != NULL ? fnl_module_get_frames (place.module) : NULL;

  place.address = table != NULL ? fnl_frame_table_find_function (table, place.address) : 0;

  return place;
}

static gboolean
is_call_of (FnlCodePlace call, FnlCodePlace function)
{
  guint64 target;

  return call.module == function.module && fnl_code_is_call (call, &target) && target != 0
         && target == function.address;
}

/* Whether a frame after the first @n_frames calls @function, but has another one as its callee. */
static gboolean
has_lost_call (const Walk *walk, guint n_frames, FnlCodePlace function)
{
  FnlModuleSet *modules = walk->unwinder->modules;
  const FnlCodeId *frames = walk->result->frames;

  for (guint i = n_frames + 1; i < walk->result->n_frames; i++)
    if (is_call_of (fnl_module_set_get_place (modules, frames[i]), function))
      {
        FnlCodePlace callee = find_function (fnl_module_set_get_place (modules, frames[i - 1]));

        if (callee.module != function.module || callee.address != function.address)
          return TRUE;
      }

  return FALSE;
}

/* Unless a function uses alloca() or the like, its prologue tells how far BP is from SP. */
static gboolean
compute_bp (const Walk *walk, const Cursor *stuck, FnlCodePlace function)
{
  guint n_frames = walk->result->n_frames;
  const FnlUnwindRule *rule =
      get_rule (walk->unwinder, walk->result->frames[n_frames - 1], stuck->place);
  guint64 bp = stuck->registers.values[FNL_REGISTER_SP] + fnl_unwind_rule_measure_pushes (rule)
               + fnl_code_measure_variables (function, stuck->place.address);
  guint64 target;
  guint64 ip;

  if (rule->kind == FNL_RULE_SIMPLE && fnl_stack_memory_read (&walk->memory, bp + 8, &ip)
      && fnl_code_is_call (fnl_address_space_find (walk->space, ip - 1), &target)
      && walk_with_bp (walk, stuck, n_frames, bp) && !has_lost_call (walk, n_frames, function))
    return TRUE;

  walk->result->n_frames = n_frames;

  return FALSE;
}

/* BP points to a 16-aligned slot that is followed by a return address. Take the first such slot
 * from which the walk reaches the entry. But a function's unused variables hold what earlier calls
 * left there, so while the calls do not fit the stuck function, look on for one that does. */
static gboolean
search_bp (const Walk *walk, const Cursor *stuck, FnlCodePlace function)
{
  guint64 slot = (stuck->registers.values[FNL_REGISTER_SP] + 15) & ~(guint64) 15;
  guint n_frames = walk->result->n_frames;
  guint64 fallback = 0;
  guint64 ip;

  for (guint n_guesses = 0;
       n_guesses < MAX_GUESSES && fnl_stack_memory_read (&walk->memory, slot + 8, &ip); slot += 16)
    {
      FnlCodePlace call = fnl_address_space_find (walk->space, ip - 1);
      guint64 target;

      if (!fnl_code_is_call (call, &target) || (fallback != 0 && !is_call_of (call, function)))
        continue;

      n_guesses++;
      if (!walk_with_bp (walk, stuck, n_frames, slot))
        continue;
      if ((target == 0 || is_call_of (call, function)) && !has_lost_call (walk, n_frames, function))
        return TRUE;

      fallback = slot;
    }

  if (fallback != 0)
    return walk_with_bp (walk, stuck, n_frames, fallback);

  walk->result->n_frames = n_frames;

  return FALSE;
}

static gboolean
guess_bp (const Walk *walk, const Cursor *stuck)
{
  FnlCodePlace function = find_function (stuck->place);

  return compute_bp (walk, stuck, function) || search_bp (walk, stuck, function);
}

void
fnl_unwinder_unwind (FnlUnwinder *self,
                     FnlAddressSpace *space,
                     const FnlStackCopy *copy,
                     FnlUnwoundStack *result)
{
  Cursor cursor = { 0 };
  Walk walk;
  End end;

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

  walk = (Walk){
    .unwinder = self,
    .space = space,
    .memory = { copy->registers.values[FNL_REGISTER_SP], copy->stack, copy->stack_size },
    .result = result,
  };
  end = walk_from (&walk, &cursor);

  result->is_guess = end == END_LACKS_BP && guess_bp (&walk, &cursor);
  result->is_whole = end == END_ENTRY || result->is_guess;
  result->met_unknown_address = end == END_UNKNOWN_ADDRESS;
}
