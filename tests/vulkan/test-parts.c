/* The parts of the layer that need no driver. */

#include "config.h"

#include "common/fnl-vk-chain-edit.h"
#include "common/fnl-vk-clock.h"
#include "common/fnl-vk-containers.h"
#include "memory/fnl-vk-usage.h"
#include "results/fnl-vk-ring.h"
#include "test-vulkan.h"

#define SECOND G_GINT64_CONSTANT (1000000000)

static void
test_map (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  char values[300], *expected[G_N_ELEMENTS (values)] = { NULL };
  FnlVkMap map = { 0 };
  size_t cursor = 0, n_listed = 0;

  for (int step = 0; step < 20000; step++)
    {
      guint index = g_rand_int_range (random, 0, G_N_ELEMENTS (values));
      guint64 key = (guint64) index << (index % 2 == 0 ? 4 : 40);

      g_assert_true (fnl_vk_map_get (&map, key) == expected[index]);
      if (expected[index] != NULL)
        g_assert_true (fnl_vk_map_take (&map, key) == g_steal_pointer (&expected[index]));
      else
        g_assert_true (fnl_vk_map_add (&map, key, expected[index] = &values[index]));
    }

  for (char *value; (value = fnl_vk_map_next (&map, &cursor)) != NULL; n_listed++)
    g_assert_true (value == expected[value - values]);
  g_assert_cmpuint (n_listed, ==, map.count);
  fnl_vk_map_clear (&map);
}

/* Spaces in flight never overlap, however often the ring goes round or is full. */
static void
test_ring (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  g_autofree char *bytes = g_malloc (FNL_VK_RING_SIZE);
  FnlVkRing ring = { .mapped = bytes };
  struct
  {
    size_t offset, size;
    uint64_t end;
  } spaces[100];
  guint n_taken = 0, n_returned = 0, n_refused = 0;

  while (n_taken < G_N_ELEMENTS (spaces))
    {
      spaces[n_taken].size = g_rand_int_range (random, 1, FNL_VK_RING_SIZE / 4);
      if (fnl_vk_ring_take (&ring, spaces[n_taken].size, &spaces[n_taken].offset,
                            &spaces[n_taken].end))
        {
          g_assert_cmpuint (spaces[n_taken].offset + spaces[n_taken].size, <=, FNL_VK_RING_SIZE);
          for (guint i = n_returned; i < n_taken; i++)
            g_assert_true (spaces[i].offset >= spaces[n_taken].offset + spaces[n_taken].size
                           || spaces[n_taken].offset >= spaces[i].offset + spaces[i].size);
          n_taken++;
          continue;
        }

      g_assert_cmpuint (n_returned, <, n_taken);
      ring.returned = spaces[n_returned++].end;
      n_refused++;
    }

  g_assert_cmpuint (n_refused, >, 50);
}

static void
test_clock_wraps (void)
{
  const guint64 mask = (G_GUINT64_CONSTANT (1) << 36) - 1;
  const FnlVkClock clock = { .period = 52.5, .ticks = mask - 9, .time = 1000 * SECOND };
  const gint64 ten_wraps = (gint64) (mask + 1) * 525;

  g_assert_cmpint (fnl_vk_clock_to_time (&clock, 10, 36, clock.time), ==, clock.time + 1050);
  g_assert_cmpint (fnl_vk_clock_to_time (&clock, mask - 29, 36, clock.time), ==, clock.time - 1050);
  g_assert_cmpint (fnl_vk_clock_to_time (&clock, 10 | ~mask, 36, clock.time), ==,
                   clock.time + 1050);
  g_assert_cmpint (fnl_vk_clock_to_time (&clock, 10, 36, clock.time + ten_wraps + SECOND), ==,
                   clock.time + ten_wraps + 1050);
}

/* A double cannot hold such ticks, only their difference. */
static void
test_clock_is_exact (void)
{
  const FnlVkClock clock = { .period = 1, .ticks = G_MAXUINT64 - 1000, .time = SECOND };

  g_assert_cmpint (fnl_vk_clock_to_time (&clock, G_MAXUINT64 - 999, 64, SECOND), ==, SECOND + 1);
}

static gint64 host_time;

/* A GPU clock that gains a part in 10,000. Only every fourth sample is a good one. */
static VkResult
sample_drifting_clock (VkDevice device,
                       uint32_t count,
                       const VkCalibratedTimestampInfoEXT *infos,
                       uint64_t *values,
                       uint64_t *deviation)
{
  static guint n_samples;

  *deviation = ++n_samples % 4 == 2 ? 10 : 50000;
  values[0] = host_time + host_time / 10000;
  values[1] = host_time + *deviation - 10;

  return VK_SUCCESS;
}

static void
test_clock_follows_drift (void)
{
  FnlVkClock clock = { .period = 1 };

  for (host_time = SECOND; host_time < 100 * SECOND; host_time += SECOND)
    {
      fnl_vk_clock_calibrate (&clock, sample_drifting_clock, VK_NULL_HANDLE);
      g_assert_cmpint (fnl_vk_clock_to_time (&clock, host_time + host_time / 10000, 64, host_time),
                       ==, host_time);
    }
}

#define NOISE 5000

static GRand *noise;

/* It drifts as above, and runs on while the host is suspended at 50 s. */
static guint64
get_jumping_ticks (gint64 time)
{
  return time + time / 10000 + (time >= 50 * SECOND ? 600 * SECOND : 0);
}

static VkResult
sample_jumping_clock (VkDevice device,
                      uint32_t count,
                      const VkCalibratedTimestampInfoEXT *infos,
                      uint64_t *values,
                      uint64_t *deviation)
{
  *deviation = NOISE;
  values[0] = get_jumping_ticks (host_time);
  values[1] = host_time + g_rand_int_range (noise, 0, NOISE);

  return VK_SUCCESS;
}

/* An offset alone would be wrong by 100 µs just before each sample. */
static void
test_clock_learns_rate (void)
{
  g_autoptr (GRand) random = noise = g_rand_new_with_seed (7);
  FnlVkClock clock = { .period = 1 };

  for (host_time = SECOND; host_time < 100 * SECOND; host_time += SECOND)
    {
      gint64 later = host_time + SECOND - 1;

      fnl_vk_clock_calibrate (&clock, sample_jumping_clock, VK_NULL_HANDLE);
      if (host_time > SECOND)
        g_assert_cmpint (
            ABS (fnl_vk_clock_to_time (&clock, get_jumping_ticks (later), 64, later) - later), <=,
            3 * NOISE);
    }
}

static void
test_clock_constrained (void)
{
  FnlVkClock clock = { .period = 1 };

  fnl_vk_clock_constrain (&clock, 500, 64, 1000, 2000);
  g_assert_cmpint (fnl_vk_clock_to_time (&clock, 500, 64, 1000), ==, 1000);
  fnl_vk_clock_constrain (&clock, 600, 64, 1150, 2000);
  fnl_vk_clock_constrain (&clock, 700, 64, 1200, 2000);
  g_assert_cmpint (fnl_vk_clock_to_time (&clock, 700, 64, 1000), ==, 1250);
  fnl_vk_clock_constrain (&clock, 800, 64, 1200, 1330);
  g_assert_cmpint (fnl_vk_clock_to_time (&clock, 700, 64, 1000), ==, 1230);
}

static void
test_chain_edit (void)
{
  static const VkPhysicalDeviceVulkan13Features last = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES
  };
  static const VkBaseInStructure unknown = { VK_STRUCTURE_TYPE_MAX_ENUM, (void *) &last };
  static const VkPhysicalDeviceVulkan12Features second = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, (void *) &unknown,
    .subgroupBroadcastDynamicId = TRUE
  };
  static const VkPhysicalDeviceFeatures2 first = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                                   (void *) &second };
  FnlVkChainCopies copies = { 0 };
  const void *head = &first;
  const VkPhysicalDeviceVulkan12Features *copy =
      (void *) *fnl_vk_chain_edit (&copies, &head, second.sType);

  g_assert_true (head != &first && copy != &second);
  g_assert_cmpmem (copy, sizeof *copy, &second, sizeof second);
  g_assert_true (fnl_vk_chain_find (head, second.sType) == copy);
  g_assert_true (*fnl_vk_chain_edit (&copies, &head, second.sType) == (void *) copy);

  g_assert_null (fnl_vk_chain_edit (&copies, &head, last.sType));
  g_assert_true (fnl_vk_chain_find (head, last.sType) == &last);
}

/* The size in the table is computed from the registry, and must be the one that the headers give.
 */
static void
assert_copied_size (VkStructureType type, size_t size)
{
  g_autofree VkBaseOutStructure *original = g_malloc (size);
  g_autofree FnlVkChainCopies *copies = g_new0 (FnlVkChainCopies, 1);
  const void *head = original;

  memset (original, 0xff, size);
  *original = (VkBaseOutStructure){ type };
  g_assert_nonnull (fnl_vk_chain_edit (copies, &head, type));
  g_assert_cmpmem (head, size, original, size);
  g_assert_true (copies->bytes[size] == 0);
}

static void
test_chain_sizes (void)
{
  assert_copied_size (VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                      sizeof (VkPhysicalDeviceFeatures2));
  assert_copied_size (VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, sizeof (VkDeviceGroupSubmitInfo));
  assert_copied_size (VK_STRUCTURE_TYPE_DEVICE_DEVICE_MEMORY_REPORT_CREATE_INFO_EXT,
                      sizeof (VkDeviceDeviceMemoryReportCreateInfoEXT));
  assert_copied_size (VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT,
                      sizeof (VkPhysicalDeviceExtendedDynamicState3FeaturesEXT));
}

static void
assert_usage (guint32 usage, gboolean is_image, const char *expected)
{
  FnlVkUsageText described = fnl_vk_usage_describe (usage, is_image);

  g_assert_cmpstr (described.text, ==, expected);
}

static void
test_usage (void)
{
  assert_usage (0, FALSE, "");
  assert_usage (VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                FALSE, "Indirect | DeviceAddress");
  assert_usage (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | 1U << 31, TRUE,
                "Sampled | InputAttachment | 0x80000000");
}

void
add_part_tests (void)
{
  g_test_add_func ("/parts/map", test_map);
  g_test_add_func ("/parts/ring", test_ring);
  g_test_add_func ("/parts/clock/wraps", test_clock_wraps);
  g_test_add_func ("/parts/clock/is-exact", test_clock_is_exact);
  g_test_add_func ("/parts/clock/follows-drift", test_clock_follows_drift);
  g_test_add_func ("/parts/clock/learns-rate", test_clock_learns_rate);
  g_test_add_func ("/parts/clock/constrained", test_clock_constrained);
  g_test_add_func ("/parts/chain-edit", test_chain_edit);
  g_test_add_func ("/parts/chain-sizes", test_chain_sizes);
  g_test_add_func ("/parts/usage", test_usage);
}
