#include "config.h"

#include "fnl-dwarf-unit.h"

#include <dwarf.h>

typedef struct
{
  FnlDwarfUnit *unit;
  const FnlModule *module;
  /* The offset of the last DIE visited. Offsets must increase, so that damaged sibling links cannot
   * make the walk loop. */
  Dwarf_Off last;
} Walk;

gboolean
fnl_die_add_ranges (Dwarf_Die *die, const FnlModule *module, GArray *table, guint64 *dropped_end)
{
  FnlDieRange item = { .die = *die };
  ptrdiff_t next = 0;
  Dwarf_Addr base;

  while ((next = dwarf_ranges (die, next, &base, &item.range.start, &item.range.end)) > 0)
    if (item.range.start == 0)
      *dropped_end = MAX (*dropped_end, item.range.end);
    else if (item.range.start < item.range.end
             && fnl_module_find_segment (module, item.range.start) != NULL)
      g_array_append_val (table, item);

  return next == 0;
}

static gboolean
is_named_scope (int tag)
{
  return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type
         || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* Indexes the children of @parent. @scope is the offset of the innermost named scope, or 0. */
static gboolean
add_children (Walk *walk, Dwarf_Die *parent, Dwarf_Off scope, guint depth)
{
  FnlDwarfUnit *unit = walk->unit;
  Dwarf_Die die;
  int result;

  if (depth == FNL_MAX_DIE_DEPTH)
    return FALSE;

  for (result = dwarf_child (parent, &die); result == 0; result = dwarf_siblingof (&die, &die))
    {
      Dwarf_Off offset = dwarf_dieoffset (&die);
      int tag = dwarf_tag (&die);

      if (tag == DW_TAG_invalid || offset <= walk->last)
        return FALSE;
      walk->last = offset;

      if (is_named_scope (tag) && scope != 0)
        fnl_id_map_insert (&unit->parents, offset, scope);
      if (tag == DW_TAG_subprogram
          && !fnl_die_add_ranges (&die, walk->module, unit->functions, &unit->dropped_end))
        return FALSE;
      if ((is_named_scope (tag) || tag == DW_TAG_lexical_block || tag == DW_TAG_module)
          && !add_children (walk, &die, is_named_scope (tag) ? offset : scope, depth + 1))
        return FALSE;
    }

  return result > 0;
}

FnlDwarfUnit *
fnl_dwarf_unit_new (Dwarf_Die *root, const FnlModule *module)
{
  FnlDwarfUnit *self = g_new0 (FnlDwarfUnit, 1);

  self->functions = g_array_new (FALSE, FALSE, sizeof (FnlDieRange));
  self->is_damaged = !add_children (&(Walk){ self, module }, root, 0, 0);
  fnl_range_table_sort (self->functions);

  return self;
}

void
fnl_dwarf_unit_free (FnlDwarfUnit *self)
{
  g_array_unref (self->functions);
  fnl_id_map_clear (&self->parents);
  g_free (self);
}
