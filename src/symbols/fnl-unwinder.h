/* Turns a thread's registers and a copy of its stack into the addresses of its callers.
 *
 * Only x86-64 code is unwound. Other code gives a truncated stack of one frame. */

#pragma once

#include "fnl-address-space.h"

/* The most frames that are unwound. A deeper stack is truncated. */
#define FNL_MAX_STACK_FRAMES 512

/* DWARF's register numbers for x86-64, which differ from perf's and from those of a ucontext. */
typedef enum
{
  FNL_REGISTER_AX,
  FNL_REGISTER_DX,
  FNL_REGISTER_CX,
  FNL_REGISTER_BX,
  FNL_REGISTER_SI,
  FNL_REGISTER_DI,
  FNL_REGISTER_BP,
  FNL_REGISTER_SP,
  FNL_REGISTER_R8,
  FNL_REGISTER_R9,
  FNL_REGISTER_R10,
  FNL_REGISTER_R11,
  FNL_REGISTER_R12,
  FNL_REGISTER_R13,
  FNL_REGISTER_R14,
  FNL_REGISTER_R15,
  FNL_REGISTER_IP,
  FNL_N_REGISTERS,
} FnlRegister;

/* A thread's registers; a zero-filled struct has none set. Unwinding needs IP and SP, often BP and
 * BX, and rarely the others. If BP is needed but unknown, as for a blocked thread, the unwinder
 * guesses it by searching the stack. */
typedef struct
{
  guint64 values[FNL_N_REGISTERS];
  guint32 known; /* bit N says that values[N] is set */
} FnlRegisters;

static inline void
fnl_registers_set (FnlRegisters *registers, FnlRegister which, guint64 value)
{
  registers->values[which] = value;
  registers->known |= 1U << which;
}

typedef struct
{
  FnlRegisters registers;
  const guint8 *stack; /* a copy of the stack from SP upwards; it need not be aligned */
  gsize stack_size;
  gboolean is_32_bit;
} FnlStackCopy;

typedef struct
{
  FnlCodeId frames[FNL_MAX_STACK_FRAMES]; /* innermost first */
  guint n_frames;                         /* at least 1 */
  /* The last frame is the thread's entry point; otherwise the stack is truncated. */
  gboolean is_whole;
  gboolean is_guess; /* a caller was found by searching the stack */

  /* Unwinding stopped at an address in no known mapping. It may get further after
   * fnl_address_space_read_maps(). */
  gboolean met_unknown_address;
} FnlUnwoundStack;

typedef struct _FnlUnwinder FnlUnwinder;

FnlUnwinder *fnl_unwinder_new (FnlModuleSet *modules);
void fnl_unwinder_free (FnlUnwinder *self);

/* Unwinds the stack in @copy. @space must belong to the unwinder's module set. @copy may hold any
 * bytes, and is not kept. */
void fnl_unwinder_unwind (FnlUnwinder *self,
                          FnlAddressSpace *space,
                          const FnlStackCopy *copy,
                          FnlUnwoundStack *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlUnwinder, fnl_unwinder_free)
