/* Runs the demo, and other Vulkan programs, on a software driver or on one that was chosen. */

#pragma once

#include "fnl-test.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_TEST_DRIVER_LAVAPIPE,     /* one queue; calibrated clocks and pipeline statistics */
  FNL_TEST_DRIVER_THREE_QUEUES, /* SwiftShader with graphics, compute and transfer queues */
} FnlTestDriver;

/* The manifest in FENCELINE_TEST_DRIVER, or NULL. That driver, such as a GPU's, stands in for both
 * of the above. */
const char *fnl_test_vulkan_get_chosen_driver (void);

/* The folder in FENCELINE_TEST_VULKAN_PREFIX, or NULL. It has a current lavapipe and validation
 * layer, which take the place of the system's. That lavapipe is disguised as a GPU. */
const char *fnl_test_vulkan_get_current_prefix (void);

/* Not every distribution has SwiftShader. The other two add a test as GLib's functions do, but one
 * that is skipped without @driver. */
gboolean fnl_test_vulkan_has_driver (FnlTestDriver driver);
void fnl_test_vulkan_add_func (FnlTestDriver driver, const char *path, GTestFunc func);
void fnl_test_vulkan_add_data_func (FnlTestDriver driver,
                                    const char *path,
                                    gconstpointer data,
                                    GTestDataFunc func);

/* This process's environment, changed so that a Vulkan program finds only @driver. With @validate,
 * the validation layer runs above the driver, and prints what it finds. */
GStrv fnl_test_vulkan_dup_environment (FnlTestDriver driver, gboolean validate);

/* These two take @environment, and return it changed. The first switches on the build tree's layer,
 * above all others; the second puts one from tests/support/layers below those that are there. */
GStrv fnl_test_vulkan_enable_layer (GStrv environment);
GStrv fnl_test_vulkan_add_test_layer (GStrv environment, const char *name);

const char *fnl_test_get_demo_path (void);

/* Runs @argv, which must succeed, and returns the path of its recording in the test's folder. */
char *fnl_test_vulkan_record (const char *const *argv, const char *const *environment);

/* The same for the demo, headless and small. @arguments are more of its options, such as
 * "--frames 30 --plant slow-task"; without them it draws 20 frames. */
char *fnl_test_record_demo (FnlTestDriver driver, const char *arguments);
char *fnl_test_record_demo_in (const char *const *environment, const char *arguments);

G_END_DECLS
