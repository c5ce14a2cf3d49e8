#include "config.h"

#include "fnl-vk-usage.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define N_BITS 64

/* The names are indexed by bit number in VkBufferUsageFlagBits or VkImageUsageFlagBits. */
static const char *const buffer_names[N_BITS] = {
  "TransferSrc",
  "TransferDst",
  "UniformTexel",
  "StorageTexel",
  "Uniform",
  "Storage",
  "Index",
  "Vertex",
  "Indirect",
  "ConditionalRendering",
  "ShaderBindingTable",
  "TransformFeedback",
  "TransformFeedbackCounter",
  [17] = "DeviceAddress",
  [19] = "AccelerationStructureInput",
  "AccelerationStructure",
  "SamplerDescriptors",
  "ResourceDescriptors",
};

static const char *const image_names[N_BITS] = {
  "TransferSrc",
  "TransferDst",
  "Sampled",
  "Storage",
  "ColorAttachment",
  "DepthStencilAttachment",
  "TransientAttachment",
  "InputAttachment",
  "ShadingRate",
  "DensityMap",
};

static void
append (FnlVkUsageText *usage, const char *name)
{
  size_t length = strlen (usage->text);

  snprintf (usage->text + length, sizeof usage->text - length, "%s%s", length > 0 ? " | " : "",
            name);
}

FnlVkUsageText
fnl_vk_usage_describe (uint64_t usage, bool is_image)
{
  const char *const *names = is_image ? image_names : buffer_names;
  FnlVkUsageText result = { "" };

  for (uint32_t bit = 0; bit < N_BITS; bit++)
    if ((usage >> bit & 1) && names[bit] != NULL)
      {
        append (&result, names[bit]);
        usage &= ~(UINT64_C (1) << bit);
      }

  if (usage != 0)
    {
      char rest[24];

      snprintf (rest, sizeof rest, "%#" PRIx64, usage);
      append (&result, rest);
    }

  return result;
}
