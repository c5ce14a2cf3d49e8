#include "config.h"

#include "fnl-test-vulkan.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/utsname.h>

#define VALIDATION "/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"

static char *
dup_lavapipe_path (const char *prefix)
{
  g_autofree char *plain = g_strconcat (prefix, "/share/vulkan/icd.d/lvp_icd.json", NULL);
  struct utsname system;

  if (g_file_test (plain, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&plain);

  g_assert_no_errno (uname (&system));

  return g_strdup_printf ("%s/share/vulkan/icd.d/lvp_icd.%s.json", prefix, system.machine);
}

static const char *
find_swiftshader (void)
{
  static const char *const manifests[] = { "/usr/lib/chromium/vk_swiftshader_icd.json",
                                           "/usr/lib64/chromium-browser/vk_swiftshader_icd.json" };

  for (gsize i = 0; i < G_N_ELEMENTS (manifests); i++)
    if (g_file_test (manifests[i], G_FILE_TEST_EXISTS))
      return manifests[i];

  return NULL;
}

const char *
fnl_test_vulkan_get_current_prefix (void)
{
  return g_getenv ("FENCELINE_TEST_VULKAN_PREFIX");
}

const char *
fnl_test_vulkan_get_chosen_driver (void)
{
  const char *manifest = g_getenv ("FENCELINE_TEST_DRIVER");

  return manifest != NULL && *manifest != '\0' ? manifest : NULL;
}

gboolean
fnl_test_vulkan_has_driver (FnlTestDriver driver)
{
  return driver == FNL_TEST_DRIVER_LAVAPIPE || fnl_test_vulkan_get_chosen_driver () != NULL
         || find_swiftshader () != NULL;
}

static void
skip_without_swiftshader (void)
{
  g_test_skip ("SwiftShader, which comes with Chromium, is not installed");
}

void
fnl_test_vulkan_add_func (FnlTestDriver driver, const char *path, GTestFunc func)
{
  g_test_add_func (path, fnl_test_vulkan_has_driver (driver) ? func : skip_without_swiftshader);
}

void
fnl_test_vulkan_add_data_func (FnlTestDriver driver,
                               const char *path,
                               gconstpointer data,
                               GTestDataFunc func)
{
  if (fnl_test_vulkan_has_driver (driver))
    g_test_add_data_func (path, data, func);
  else
    g_test_add_func (path, skip_without_swiftshader);
}

static void
require_file (const char *path)
{
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    g_error ("%s is missing: install what build-aux/packages.txt lists", path);
}

/* Older loaders stack layers in the order of the paths, and newer ones in that of the names. */
static GStrv
append_layer (GStrv environment, const char *name, const char *manifest)
{
  const char *const settings[][2] = { { "VK_INSTANCE_LAYERS", name },
                                      { "VK_LAYER_PATH", manifest } };

  require_file (manifest);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      const char *above = g_environ_getenv (environment, settings[i][0]);
      g_autofree char *list =
          above != NULL ? g_strjoin (":", above, settings[i][1], NULL) : g_strdup (settings[i][1]);

      environment = g_environ_setenv (environment, settings[i][0], list, TRUE);
    }

  return environment;
}

GStrv
fnl_test_vulkan_add_test_layer (GStrv environment, const char *name)
{
  g_autofree char *layer = g_strconcat ("VK_LAYER_FENCELINE_", name, NULL);
  g_autofree char *manifest = g_strconcat (TEST_LAYERS_DIR "/", name, ".json", NULL);

  if (strstr (g_environ_getenv (environment, "VK_INSTANCE_LAYERS") ?: "", layer) != NULL)
    return environment;

  return append_layer (environment, layer, manifest);
}

GStrv
fnl_test_vulkan_enable_layer (GStrv environment)
{
  environment = g_environ_setenv (environment, "XDG_DATA_DIRS", LAYER_DATA_DIR ":/usr/share", TRUE);

  return g_environ_setenv (environment, "FENCELINE", "1", TRUE);
}

/* Under AddressSanitizer, its runtime must come first in a program that was built without it. And
 * lavapipe must stay loaded to the end, or what its globals point to counts as leaked. */
static GStrv
preload_for_sanitizer (GStrv environment, FnlTestDriver driver)
{
  void *sanitizer = dlsym (RTLD_DEFAULT, "__asan_init");
  g_autofree char *libraries = NULL;
  Dl_info runtime;

  if (sanitizer == NULL || dladdr (sanitizer, &runtime) == 0)
    return environment;

  libraries = g_strjoin (":", runtime.dli_fname,
                         driver == FNL_TEST_DRIVER_LAVAPIPE ? "libvulkan_lvp.so" : NULL, NULL);

  return g_environ_setenv (environment, "LD_PRELOAD", libraries, TRUE);
}

GStrv
fnl_test_vulkan_dup_environment (FnlTestDriver driver, gboolean validate)
{
  const char *chosen = fnl_test_vulkan_get_chosen_driver ();
  const char *current = fnl_test_vulkan_get_current_prefix (), *prefix = current ?: "/usr";
  g_autofree char *validation = g_strconcat (prefix, VALIDATION, NULL);
  g_autofree char *usual = driver == FNL_TEST_DRIVER_LAVAPIPE ? dup_lavapipe_path (prefix)
                                                              : g_strdup (find_swiftshader ());
  GStrv environment = g_get_environ ();

  g_assert_true (fnl_test_vulkan_has_driver (driver));
  if (chosen == NULL)
    require_file (usual);
  else if (!g_file_test (chosen, G_FILE_TEST_EXISTS))
    g_error ("FENCELINE_TEST_DRIVER names %s, which is missing", chosen);

  environment = g_environ_unsetenv (environment, "FENCELINE");
  environment = g_environ_unsetenv (environment, "VK_DRIVER_FILES");
  environment = g_environ_unsetenv (environment, "VK_INSTANCE_LAYERS");
  environment = g_environ_unsetenv (environment, "VK_LAYER_PATH");
  environment = g_environ_setenv (environment, "VK_ICD_FILENAMES", chosen ?: usual, TRUE);
  environment = g_environ_setenv (environment, "NODEVICE_SELECT", "1", TRUE);
  environment = g_environ_setenv (environment, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);

  /* Newer versions of lavapipe crash without this folder. */
  g_assert_no_errno (g_mkdir_with_parents (g_get_user_runtime_dir (), 0700));
  environment = g_environ_setenv (environment, "XDG_RUNTIME_DIR", g_get_user_runtime_dir (), TRUE);

  if (validate)
    environment = append_layer (environment, "VK_LAYER_KHRONOS_validation", validation);
  if (driver == FNL_TEST_DRIVER_THREE_QUEUES && chosen == NULL)
    environment = fnl_test_vulkan_add_test_layer (environment, "three_queues");

  if (current != NULL)
    {
      g_autofree char *libraries = g_build_filename (current, "lib", NULL);

      /* The validation layer's manifest gives no folder. */
      environment = g_environ_setenv (environment, "LD_LIBRARY_PATH", libraries, TRUE);
      environment = fnl_test_vulkan_add_test_layer (environment, "witness");
      environment = g_environ_setenv (environment, "WITNESS_DISGUISE", "1", TRUE);
    }

  return preload_for_sanitizer (environment, driver);
}

const char *
fnl_test_get_demo_path (void)
{
  return DEMO_PATH;
}

char *
fnl_test_vulkan_record (const char *const *argv, const char *const *environment)
{
  static guint n_recordings;
  g_autofree char *name = g_strdup_printf ("recording-%u.fnl", ++n_recordings);
  char *path = fnl_test_dup_scratch_path (name);
  g_auto (GStrv) recording =
      g_environ_setenv (g_strdupv ((GStrv) environment), "FENCELINE_OUTPUT", path, TRUE);
  g_autoptr (FnlTestRun) run = fnl_test_run_in (argv, (const char *const *) recording);

  if (run->status != 0 || strstr (run->out, "Validation") != NULL)
    g_error ("%s ended with status %d:\n%s%s", argv[0], run->status, run->out, run->err);

  return path;
}

char *
fnl_test_record_demo_in (const char *const *environment, const char *arguments)
{
  g_autofree char *program = g_shell_quote (DEMO_PATH);
  g_autofree char *command =
      g_strjoin (" ", program, "--headless --size 128x72 --frames 20", arguments, NULL);
  g_auto (GStrv) argv = NULL;

  g_assert_true (g_shell_parse_argv (command, NULL, &argv, NULL));

  return fnl_test_vulkan_record ((const char *const *) argv, environment);
}

char *
fnl_test_record_demo (FnlTestDriver driver, const char *arguments)
{
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (driver, FALSE);

  return fnl_test_record_demo_in ((const char *const *) environment, arguments);
}
