/* The demo's shaders as pipelines, which all take the same set of descriptors. */

#pragma once

#include "gpu/demo-memory.h"

#define DEMO_COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM

typedef enum
{
  DEMO_PIPELINE_SHADOWS,
  DEMO_PIPELINE_BOXES,
  DEMO_PIPELINE_SKY,
  DEMO_PIPELINE_FIREFLIES,
  DEMO_PIPELINE_BLOOM,
  DEMO_PIPELINE_TONEMAP,
  DEMO_PIPELINE_DRIFT, /* moves the fireflies; the only compute pipeline */
  DEMO_N_PIPELINES,
} DemoPipelineKind;

/* The resources of a descriptor set, in the order of the shaders' binding numbers. */
typedef struct
{
  DemoBuffer view, boxes, fireflies;
  DemoImage shadow_map, clouds, scene, bloom;
} DemoBindings;

typedef struct DemoPipelines DemoPipelines;

DemoPipelines *demo_pipelines_new (const DemoGpu *gpu, VkFormat output_format, uint32_t max_sets);
void demo_pipelines_free (DemoPipelines *pipelines);

VkDescriptorSet demo_pipelines_create_set (DemoPipelines *pipelines, const DemoBindings *bindings);
void demo_pipelines_bind (const DemoPipelines *pipelines,
                          VkCommandBuffer commands,
                          DemoPipelineKind kind,
                          VkDescriptorSet set);
