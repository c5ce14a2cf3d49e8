#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-unknown.h"

#include <fnmatch.h>
#include <string.h>

typedef void (*AccountFunc) (FnlVkCommands *commands);

/* Work of an unknown kind gets no span, since a timestamp after it might not be allowed. */
static void
unknown_work (FnlVkCommands *self)
{
  fnl_vk_commands_leave_start (self);
  fnl_vk_commands_end_series (self);
  fnl_vk_commands_drop_statistics (self, FNL_VK_PROBLEM_UNCOUNTED_PASS);
  fnl_vk_commands_flush_stamp (self);
  fnl_vk_commands_note_work (self);
}

static void
unknown_kernel (FnlVkCommands *self)
{
  fnl_vk_commands_end_series (self);
  self->kernel = (FnlVkKernel){ 0 };
}

/* After an unknown command that begins or ends a pass, the layer cannot tell where a query is
 * allowed, so it adds no more to this buffer. */
static void
unknown_pass (FnlVkCommands *self)
{
  fnl_vk_commands_end_segment (self);
  self->position = FNL_VK_POSITION_OFF_LIMITS;
  self->is_watched = self->is_timed = self->is_at_start = self->is_stamp_unflushed = false;
  self->stamp = FNL_VK_NO_RESULT;
  self->log->lacks_events = self->log->ends_suspended = true;
  self->log->why_unwatched = FNL_VK_PROBLEM_UNKNOWN_PASS;
}

/* Guesses from @name what an unknown command does, and returns the callback that notes it in the
 * command log. Returns NULL for a function that needs no hook. */
static AccountFunc
choose_account (const char *name)
{
  static const char *const known[] = {
#include "tables/fnl-vk-other-commands.inc"
  };
  static const struct
  {
    const char *pattern;
    AccountFunc account;
  } guesses[] = {
    { "vkCmd@(Begin|End|Next)@(Render|Subpass)*", unknown_pass },
    { "vkCmdBind*@(Pipeline|Shader)*", unknown_kernel },
    { "vkCmd@(Bind|Push|Set)*", NULL },
    { "vkCmd*", unknown_work },
  };

  for (size_t i = 0; i < FNL_VK_COUNT (known); i++)
    if (strcmp (known[i], name) == 0)
      return NULL;

  for (size_t i = 0; i < FNL_VK_COUNT (guesses); i++)
    if (fnmatch (guesses[i].pattern, name, FNM_EXTMATCH) == 0)
      return guesses[i].account;

  return NULL;
}

/* One signature can forward the arguments of any command. On x86 and Arm, each argument lies in the
 * next integer register, floating-point register or stack slot, and the caller cleans up. So a hook
 * with more integer and floating-point parameters than any command receives all the real arguments,
 * and passes them on in the same places. The longest command of Vulkan 1.4 has 15. */
/* clang-format off */
#define PARAMETERS \
  VkCommandBuffer handle, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, \
  uint64_t g, uint64_t h, uint64_t i, uint64_t j, uint64_t k, uint64_t l, uint64_t m, uint64_t n, \
  uint64_t o, uint64_t p, uint64_t q, uint64_t r, \
  Float s, Float t, Float u, Float v, Float w, Float x, Float y, Float z
#define ARGUMENTS handle, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z

#define EIGHT_SLOTS(X, high) \
  X (high##0) X (high##1) X (high##2) X (high##3) X (high##4) X (high##5) X (high##6) X (high##7)

/* Calls X for each of the 64 hooks for unknown commands, with its index as an octal literal. */
#define SLOTS(X) \
  EIGHT_SLOTS (X, 00) EIGHT_SLOTS (X, 01) EIGHT_SLOTS (X, 02) EIGHT_SLOTS (X, 03) \
  EIGHT_SLOTS (X, 04) EIGHT_SLOTS (X, 05) EIGHT_SLOTS (X, 06) EIGHT_SLOTS (X, 07)
/* clang-format on */

/* 32-bit x86 passes all arguments on the stack. Forward them as integers there, since copying
 * through the FPU could change their bits. */
#ifdef __i386__
typedef uint32_t Float;
#else
typedef double Float;
#endif

typedef VkResult (*AnyCommand) (PARAMETERS);

static AnyCommand
account_for (VkCommandBuffer handle, size_t slot)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self != NULL)
    device->unknown[slot].account (self);

  return (AnyCommand) device->unknown[slot].next;
}

#define DEFINE_HOOK(slot)                                                                          \
  static VkResult hook_##slot (PARAMETERS) { return account_for (handle, slot) (ARGUMENTS); }
#define LIST_HOOK(slot) hook_##slot,

SLOTS (DEFINE_HOOK)

static const AnyCommand hooks[] = { SLOTS (LIST_HOOK) };

_Static_assert(FNL_VK_COUNT (hooks) == FNL_VK_MAX_UNKNOWN_COMMANDS, "Each slot needs a hook");

PFN_vkVoidFunction
fnl_vk_unknown_wrap (FnlVkDevice *device, const char *name, PFN_vkVoidFunction next)
{
  AccountFunc account = choose_account (name);

  if (account == NULL)
    return next;

  FNL_VK_LOCK (&device->lock);
  for (size_t slot = 0; slot < FNL_VK_MAX_UNKNOWN_COMMANDS; slot++)
    {
      FnlVkUnknownCommand *command = &device->unknown[slot];

      if (command->next == NULL)
        *command = (FnlVkUnknownCommand){ next, account };
      if (command->next == next && command->account == account)
        return (PFN_vkVoidFunction) hooks[slot];
    }

  device->has_unhooked_commands = true;

  return next;
}
