/* Changes a copy of a pNext chain, since the original is the game's and may be read-only. */

#pragma once

#include "fnl-vk-chain.h"

/* Storage for copies of pNext structures. Start with `used` at 0. It must outlive the chain. */
typedef struct
{
  size_t used;
  _Alignas(max_align_t) char bytes[16384]; /* room for one of every known structure */
} FnlVkChainCopies;

/* Replaces the chain at @head, up to and including its structure of @type, with copies. Returns the
 * address of the pointer to the last copy, or NULL if a structure on the way has an unknown size or
 * does not fit into @copies. */
VkBaseOutStructure **fnl_vk_chain_edit (FnlVkChainCopies *copies,
                                        const void **head,
                                        VkStructureType type);
