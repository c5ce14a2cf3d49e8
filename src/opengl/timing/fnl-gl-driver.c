#include "config.h"

#include "fnl-gl-driver.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define ES_PREFIX "OpenGL ES "

typedef struct
{
  FnlGlGetProcFunc get_proc;
  PFNGLGETINTEGERVPROC GetIntegerv;
  PFNGLGETSTRINGPROC GetString;
  PFNGLGETSTRINGIPROC GetStringi;
  bool is_es;
  long version; /* ten times the version: 33 for 3.3 */
} Probe;

static bool
has_word (const char *list, const char *word)
{
  size_t length = strlen (word);

  for (const char *at = list; at != NULL && (at = strstr (at, word)) != NULL; at += length)
    if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
      return true;

  return false;
}

static bool
has_extension (const Probe *probe, const char *name)
{
  GLint count = 0;

  if (probe->version < 30 || probe->GetStringi == NULL)
    return has_word ((const char *) probe->GetString (GL_EXTENSIONS), name);

  probe->GetIntegerv (GL_NUM_EXTENSIONS, &count);
  for (GLint i = 0; i < count; i++)
    if (has_word ((const char *) probe->GetStringi (GL_EXTENSIONS, (GLuint) i), name))
      return true;

  return false;
}

static void
read_version (Probe *probe)
{
  const char *text = (const char *) probe->GetString (GL_VERSION) ?: "";
  char *end;

  /* OpenGL ES 1 has a different prefix, so its version parses as 0, and it is not timed. */
  probe->is_es = strncmp (text, ES_PREFIX, strlen (ES_PREFIX)) == 0;
  probe->version = 10 * strtol (text + (probe->is_es ? strlen (ES_PREFIX) : 0), &end, 10);
  if (*end == '.')
    probe->version += strtol (end + 1, NULL, 10);
}

static bool
has_timestamps (const Probe *probe)
{
  if (probe->is_es)
    return probe->version >= 30 && has_extension (probe, "GL_EXT_disjoint_timer_query");

  /* Timing also needs glGetInteger64v(), which came with 3.2 and with GL_ARB_sync. */
  return probe->version >= 33
         || (has_extension (probe, "GL_ARB_timer_query")
             && (probe->version >= 32 || has_extension (probe, "GL_ARB_sync")));
}

/* Loads the functions that timing needs, and returns whether the driver has all of them. */
static bool
load_functions (FnlGlDriver *self, const Probe *probe)
{
#define LOAD(name, es_suffix)                                                                      \
  ((self->name = (__typeof__ (self->name)) probe->get_proc (probe->is_es ? "gl" #name es_suffix    \
                                                                         : "gl" #name))            \
   != NULL)

  return LOAD (BindBuffer, "") && LOAD (DeleteQueries, "EXT") && LOAD (Flush, "")
         && LOAD (GenQueries, "EXT") && LOAD (GetInteger64v, "") && LOAD (GetIntegerv, "")
         && LOAD (GetQueryiv, "EXT") && LOAD (GetQueryObjectui64v, "EXT")
         && LOAD (GetQueryObjectuiv, "EXT") && LOAD (QueryCounter, "EXT");
}

static int
is_layer (struct dl_phdr_info *object, size_t size, void *data)
{
  return strstr (object->dlpi_name, "/libVkLayer_fenceline.so") != NULL;
}

void
fnl_gl_driver_init (FnlGlDriver *self, FnlGlGetProcFunc get_proc)
{
  Probe probe = {
    .get_proc = get_proc,
    .GetIntegerv = (PFNGLGETINTEGERVPROC) get_proc ("glGetIntegerv"),
    .GetString = (PFNGLGETSTRINGPROC) get_proc ("glGetString"),
    .GetStringi = (PFNGLGETSTRINGIPROC) get_proc ("glGetStringi"),
  };
  GLint bits = 0;

  *self = (FnlGlDriver){ .renderer = "" };
  if (probe.GetIntegerv == NULL || probe.GetString == NULL)
    return;

  read_version (&probe);
  self->renderer = (const char *) probe.GetString (GL_RENDERER) ?: "";
  self->is_llvmpipe = strncmp (self->renderer, "llvmpipe", strlen ("llvmpipe")) == 0;
  self->runs_on_layer =
      (strstr (self->renderer, "zink") != NULL || strstr (self->renderer, "Vulkan") != NULL)
      && dl_iterate_phdr (is_layer, NULL) != 0;

  if (!has_timestamps (&probe) || !load_functions (self, &probe))
    return;

  self->GetQueryiv (GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
  self->clock_bits = bits > 0 && bits <= 64 ? (uint32_t) bits : 0;
  self->has_query_buffers =
      !probe.is_es
      && (probe.version >= 44 || has_extension (&probe, "GL_ARB_query_buffer_object")
          || has_extension (&probe, "GL_AMD_query_buffer_object"));
}
