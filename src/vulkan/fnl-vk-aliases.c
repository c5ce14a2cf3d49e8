#include "config.h"

#include "common/fnl-vk-containers.h"
#include "fnl-vk-aliases.h"

#include <string.h>

static const struct
{
  const char *alias, *main;
} aliases[] = {
#include "tables/fnl-vk-aliases.inc"
};

const char *
fnl_vk_get_main_name (const char *name)
{
  for (size_t i = 0; i < FNL_VK_COUNT (aliases); i++)
    if (strcmp (aliases[i].alias, name) == 0)
      return aliases[i].main;

  return name;
}

/* Aliases are tried first: a game that enabled an extension may not have the core function. */
PFN_vkVoidFunction
fnl_vk_load_function (PFN_vkGetDeviceProcAddr get_proc, VkDevice device, const char *name)
{
  PFN_vkVoidFunction function = NULL;

  for (size_t i = 0; i < FNL_VK_COUNT (aliases) && function == NULL; i++)
    if (strcmp (aliases[i].main, name) == 0)
      function = get_proc (device, aliases[i].alias);

  return function ?: get_proc (device, name);
}
