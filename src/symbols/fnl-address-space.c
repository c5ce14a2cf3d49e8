#include "config.h"

#include "fnl-address-space.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <stdio.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-symbols-private.h"

#define DELETED_SUFFIX " (deleted)"

typedef struct
{
  guint64 start;
  guint64 end;
  guint64 bias;
  FnlModule *module; /* NULL for JIT-generated code */
} Region;

struct _FnlAddressSpace
{
  FnlModuleSet *modules;
  GPid pid;
  GArray *regions;      /* Region, sorted by start and not overlapping */
  char *main_path;      /* the path of the main program, or NULL while that is unknown */
  FnlModule *generated; /* the module that stands for all JIT-generated code; made on first use */
};

FnlAddressSpace *
fnl_address_space_new (FnlModuleSet *modules, GPid pid)
{
  FnlAddressSpace *self;

  g_return_val_if_fail (modules != NULL, NULL);
  g_return_val_if_fail (pid > 0, NULL);

  self = g_new0 (FnlAddressSpace, 1);
  self->modules = fnl_module_set_ref (modules);
  self->pid = pid;
  self->regions = g_array_new (FALSE, FALSE, sizeof (Region));

  return self;
}

void
fnl_address_space_free (FnlAddressSpace *self)
{
  g_array_unref (self->regions);
  g_free (self->main_path);
  fnl_module_set_unref (self->modules);
  g_free (self);
}

FnlAddressSpace *
fnl_address_space_fork (const FnlAddressSpace *self, GPid pid)
{
  FnlAddressSpace *child;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (pid > 0, NULL);

  child = fnl_address_space_new (self->modules, pid);
  g_array_append_vals (child->regions, self->regions->data, self->regions->len);
  child->main_path = g_strdup (self->main_path);

  return child;
}

void
fnl_address_space_clear (FnlAddressSpace *self)
{
  g_return_if_fail (self != NULL);

  g_array_set_size (self->regions, 0);
  g_clear_pointer (&self->main_path, g_free);
  self->generated = NULL;
}

/* The index of the first region that ends after @address. */
static guint
find_index (const FnlAddressSpace *self, guint64 address)
{
  guint low = 0;

  for (guint high = self->regions->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self->regions, Region, middle).end <= address)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static const Region *
find_region (const FnlAddressSpace *self, guint64 address)
{
  guint index = find_index (self, address);

  if (index == self->regions->len || g_array_index (self->regions, Region, index).start > address)
    return NULL;

  return &g_array_index (self->regions, Region, index);
}

/* Inserts @region. An older region that it overlaps only in part keeps the rest of its range. */
static void
insert_region (FnlAddressSpace *self, const Region *region)
{
  const Region *before = find_region (self, region->start);
  const Region *after = find_region (self, region->end - 1);
  guint first = find_index (self, region->start);
  guint end = find_index (self, region->end - 1) + (after != NULL);
  Region parts[3];
  guint n_parts = 0;

  if (before != NULL && before->start < region->start)
    parts[n_parts++] = (Region){ before->start, region->start, before->bias, before->module };
  parts[n_parts++] = *region;
  if (after != NULL && after->end > region->end)
    parts[n_parts++] = (Region){ region->end, after->end, after->bias, after->module };

  if (end > first)
    g_array_remove_range (self->regions, first, end - first);
  g_array_insert_vals (self->regions, first, parts, n_parts);
}

/* Whether @path names a real file. The kernel gives file-like names to some anonymous memory. */
static gboolean
is_file (const char *path)
{
  static const char *const memory[] = { "//", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV" };

  if (path == NULL || path[0] != '/')
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (memory); i++)
    if (g_str_has_prefix (path, memory[i]))
      return FALSE;

  return TRUE;
}

static char *
dup_plain_path (const char *path)
{
  gsize suffix = g_str_has_suffix (path, DELETED_SUFFIX) ? strlen (DELETED_SUFFIX) : 0;

  return g_strndup (path, strlen (path) - suffix);
}

void
fnl_address_space_add (FnlAddressSpace *self, const FnlMapping *mapping)
{
  Region region = { 0 };

  g_return_if_fail (self != NULL && mapping != NULL);
  g_return_if_fail (mapping->build_id_size <= FNL_MAX_BUILD_ID_SIZE);

  region.start = mapping->start;
  region.end = fnl_size_add (mapping->start, mapping->length);
  if (region.start == region.end)
    return;

  if (g_strcmp0 (mapping->path, "[vdso]") == 0)
    {
      /* Our own vDSO can stand in for the sampled process's only if both are 32-bit or both are
       * 64-bit. */
      gboolean is_like_ours = (mapping->start > G_MAXUINT32) == (sizeof (gpointer) == 8);

      region.module = fnl_module_set_open_vdso (self->modules, is_like_ours);
      region.bias = mapping->start;
    }
  else if (is_file (mapping->path))
    {
      g_autofree char *path = dup_plain_path (mapping->path);

      if (self->main_path == NULL)
        self->main_path = g_strdup (path);

      region.module = fnl_module_set_open_file (self->modules, self->pid, mapping, path,
                                                g_str_equal (path, self->main_path));
      region.bias = mapping->start - mapping->offset;

      /* A data segment that was made executable holds none of the file's functions, so treat it as
       * JIT-generated code, with no module. */
      if (region.module->file != NULL
          && !fnl_module_find_bias (region.module, mapping, &region.bias))
        region = (Region){ region.start, region.end };
    }

  insert_region (self, &region);
}

static void
add_line (FnlAddressSpace *self, const char *line)
{
  FnlMapping mapping = { 0 };
  char rights[5];
  guint64 end;
  int path_start = 0;

  if (sscanf (line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n", &mapping.start,
              &end, rights, &mapping.offset, &mapping.device_major, &mapping.device_minor,
              &mapping.inode, &path_start)
          == 7
      && rights[2] == 'x' && end > mapping.start)
    {
      mapping.length = end - mapping.start;
      mapping.path = line + path_start;
      fnl_address_space_add (self, &mapping);
    }
}

gboolean
fnl_address_space_read_maps (FnlAddressSpace *self, GError **error)
{
  g_autofree char *maps_path = NULL;
  g_autofree char *link_path = NULL;
  g_autofree char *program = NULL;
  g_autofree char *text = NULL;
  char *rest;

  g_return_val_if_fail (self != NULL, FALSE);

  maps_path = g_strdup_printf ("/proc/%d/maps", self->pid);
  if (!g_file_get_contents (maps_path, &text, NULL, error))
    return FALSE;

  /* A process that exits during the read leaves empty or truncated maps. Detect that by reading
   * /proc/PID/exe afterwards, which is then gone too. */
  link_path = g_strdup_printf ("/proc/%d/exe", self->pid);
  if ((program = g_file_read_link (link_path, NULL)) == NULL || *text == '\0')
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, _ ("Process %d has ended"), self->pid);
      return FALSE;
    }

  g_array_set_size (self->regions, 0);
  g_free (self->main_path);
  self->main_path = dup_plain_path (program);

  for (rest = text; rest != NULL;)
    add_line (self, strsep (&rest, "\n"));

  return TRUE;
}

gboolean
fnl_address_space_contains (const FnlAddressSpace *self, guint64 address)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return find_region (self, address) != NULL;
}

FnlCodePlace
fnl_address_space_find (FnlAddressSpace *self, guint64 address)
{
  const Region *region = find_region (self, address);

  if (region == NULL)
    return (FnlCodePlace){ 0 };
  if (region->module != NULL)
    return (FnlCodePlace){ region->module, address - region->bias };

  if (self->generated == NULL)
    self->generated = fnl_module_set_add_generated (self->modules, self->pid);

  return (FnlCodePlace){ self->generated, address };
}

FnlCodeId
fnl_address_space_get_code (FnlAddressSpace *self, guint64 address)
{
  g_return_val_if_fail (self != NULL, FNL_CODE_ID_UNKNOWN);

  return fnl_module_set_intern (self->modules, fnl_address_space_find (self, address));
}
