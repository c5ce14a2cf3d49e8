/* Hooks commands that are newer than the layer, so that their time is not added to another pass.
 *
 * Only the name tells what such a command does. Its parameters are not known either, so the hook
 * passes on every register and stack slot that a command could use. */

#pragma once

#include "fnl-vk-device.h"

/* Returns the function to give the game for @name, which the layer has no other hook for: a generic
 * hook for an unknown command that may do GPU work, bind a pipeline or change the pass, or else
 * @next. */
PFN_vkVoidFunction fnl_vk_unknown_wrap (FnlVkDevice *device,
                                        const char *name,
                                        PFN_vkVoidFunction next);
