/* Changes a pNext chain without writing to it: it belongs to the game, and may be read-only. */

#pragma once

#include "fnl-vk-chain.h"

/* Holds the copies. Start with `used` at 0, and keep it until the chain has been used. */
typedef struct
{
  size_t used;
  _Alignas(max_align_t) char bytes[4096];
} FnlVkChainCopies;

/* Replaces the chain at @head, up to and including its structure of @type, with copies. Returns the
 * pointer that leads to that copy, or NULL if a structure on the way is of a size that is not
 * known. */
VkBaseOutStructure **fnl_vk_chain_edit (FnlVkChainCopies *copies,
                                        const void **head,
                                        VkStructureType type);
