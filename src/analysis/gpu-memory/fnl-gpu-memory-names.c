#include "config.h"

#include "fnl-gpu-memory-names.h"

#include <glib/gi18n-lib.h>

/* The name of a usage flag. In a list of these, a mask of several bits must come before its single
 * bits, since the first match is used. */
typedef struct
{
  guint64 mask;
  const char *name;
} Flag;

/* clang-format off */
static const Flag o3de_buffer_flags[] = {
  { 1 << 0, "InputAssembly" }, { 1 << 1, "DynamicInputAssembly" }, { 1 << 2, "Constant" },
  { 3 << 3, "ShaderReadWrite" }, { 1 << 3, "ShaderRead" }, { 1 << 4, "ShaderWrite" },
  { 1 << 5, "CopyRead" }, { 1 << 6, "CopyWrite" }, { 1 << 7, "Predication" },
  { 1 << 8, "Indirect" }, { 1 << 9, "RayTracingAccelerationStructure" },
  { 1 << 10, "RayTracingShaderTable" }, { 1 << 11, "RayTracingScratchBuffer" }, { 0 },
};

static const Flag o3de_image_flags[] = {
  { 3 << 0, "ShaderReadWrite" }, { 1 << 0, "ShaderRead" }, { 1 << 1, "ShaderWrite" },
  { 1 << 2, "Color" }, { 3 << 3, "DepthStencil" }, { 1 << 3, "Depth" }, { 1 << 4, "Stencil" },
  { 1 << 5, "CopyRead" }, { 1 << 6, "CopyWrite" }, { 1 << 7, "ShadingRate" }, { 0 },
};

static const Flag vulkan_buffer_flags[] = {
  { 1 << 0, "TransferSrc" }, { 1 << 1, "TransferDst" }, { 1 << 2, "UniformTexel" },
  { 1 << 3, "StorageTexel" }, { 1 << 4, "Uniform" }, { 1 << 5, "Storage" }, { 1 << 6, "Index" },
  { 1 << 7, "Vertex" }, { 1 << 8, "Indirect" }, { 1 << 9, "ConditionalRendering" },
  { 1 << 10, "ShaderBindingTable" }, { 1 << 11, "TransformFeedback" },
  { 1 << 12, "TransformFeedbackCounter" }, { 1 << 17, "DeviceAddress" },
  { 1 << 19, "AccelerationStructureInput" }, { 1 << 20, "AccelerationStructure" }, { 0 },
};

static const Flag vulkan_image_flags[] = {
  { 1 << 0, "TransferSrc" }, { 1 << 1, "TransferDst" }, { 1 << 2, "Sampled" },
  { 1 << 3, "Storage" }, { 1 << 4, "ColorAttachment" }, { 1 << 5, "DepthStencilAttachment" },
  { 1 << 6, "TransientAttachment" }, { 1 << 7, "InputAttachment" },
  { 1 << 8, "ShadingRateAttachment" }, { 1 << 9, "FragmentDensityMap" }, { 0 },
};
/* clang-format on */

const char *
fnl_gpu_memory_side_get_title (FnlGpuMemorySide side)
{
  return side == FNL_GPU_MEMORY_HOST ? C_ ("memory", "Host") : C_ ("memory", "Device");
}

const char *
fnl_gpu_memory_name_or_placeholder (const char *name)
{
  return name != NULL && name[0] != '\0' ? name : NC_ ("placeholder", "(unnamed)");
}

char *
fnl_gpu_memory_dup_flags (FnlGpuMemoryFlagSet set, FnlAllocationKind kind, guint64 flags)
{
  static const Flag *const lists[][FNL_GPU_ALLOCATION_UNKNOWN + 1] = {
    [FNL_GPU_MEMORY_FLAGS_VULKAN] = { vulkan_buffer_flags, vulkan_image_flags },
    [FNL_GPU_MEMORY_FLAGS_O3DE] = { o3de_buffer_flags, o3de_image_flags },
  };
  GString *text = g_string_new (NULL);

  for (const Flag *flag = lists[set][kind]; flag != NULL && flag->name != NULL; flag++)
    if ((flags & flag->mask) == flag->mask)
      {
        g_string_append_printf (text, "%s%s", text->len > 0 ? " | " : "", flag->name);
        flags &= ~flag->mask;
      }

  if (flags != 0)
    g_string_append_printf (text, "%s0x%" G_GINT64_MODIFIER "x", text->len > 0 ? " | " : "", flags);

  if (text->len == 0)
    g_string_append (text, "None");

  return g_string_free (text, FALSE);
}
