#include "config.h"

#include "fnl-findings-link.h"

#define MAX_TABLES 3

struct _FnlFindingsLink
{
  FnlPanel *panel;
  FnlTableView *view;
  GtkDropDown *chooser;
  FnlTable *tables[MAX_TABLES];
  FnlEvidenceFunc funcs[MAX_TABLES];
};

FnlItem
fnl_evidence_get_item (const FnlEvidence *evidence, const FnlSession *session)
{
  FnlTrackId track = evidence->track;

  if (evidence->kind == FNL_EVIDENCE_SPAN)
    return fnl_item_of_span (evidence->span);

  if (evidence->kind == FNL_EVIDENCE_TASK)
    return (FnlItem){ FNL_ITEM_TASK, track, .task = evidence->index };

  if (evidence->kind == FNL_EVIDENCE_FENCE)
    return (FnlItem){ FNL_ITEM_FENCE, track, .fence = evidence->fence };

  if (evidence->kind == FNL_EVIDENCE_GPU_WORK)
    return (FnlItem){ FNL_ITEM_GPU_WORK, track, .work = evidence->work };

  if (evidence->kind == FNL_EVIDENCE_BOOKMARK
      && fnl_paged_array_has (&session->bookmarks, evidence->index))
    return (FnlItem){ FNL_ITEM_BOOKMARK, track,
                      .marker =
                          *fnl_paged_array_at (&session->bookmarks, FnlMarker, evidence->index) };

  if (evidence->kind == FNL_EVIDENCE_LOG_LINE
      && fnl_paged_array_has (&session->log, evidence->index))
    return (FnlItem){ FNL_ITEM_LOG_LINE, track,
                      .log_line =
                          *fnl_paged_array_at (&session->log, FnlLogLine, evidence->index) };

  return FNL_NO_ITEM;
}

static guint
get_choice (const FnlFindingsLink *self)
{
  return self->chooser != NULL ? MIN (gtk_drop_down_get_selected (self->chooser), MAX_TABLES - 1)
                               : 0;
}

static FnlEvidence
get_evidence (const FnlFindingsLink *self, guint row)
{
  const FnlTable *table = fnl_table_view_get_table (self->view);
  FnlEvidenceFunc func = self->funcs[get_choice (self)];

  if (row == FNL_TABLE_NO_ROW || table == NULL)
    return FNL_NO_EVIDENCE;

  return func != NULL ? func (table, row) : fnl_findings_get_evidence (table, row);
}

/* The selected range stays, since the panel's question depends on it. */
static void
on_row_selected (FnlFindingsLink *self, guint row)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self->panel);
  FnlEvidence evidence = get_evidence (self, row);
  FnlItem item = fnl_evidence_get_item (&evidence, fnl_timeline_get_session (timeline));
  FnlRange own_range;

  if (!fnl_item_get_range (&item, fnl_timeline_get_session (timeline), &own_range))
    own_range = FNL_RANGE_ALL;

  if (evidence.range.start < evidence.range.end && evidence.kind != FNL_EVIDENCE_TASK
      && !fnl_range_equal (evidence.range, own_range))
    fnl_timeline_fit (timeline, evidence.range);

  fnl_timeline_go_to (timeline, &item);
}

static void
on_row_activated (FnlFindingsLink *self, guint row)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self->panel);
  FnlEvidence evidence = get_evidence (self, row);

  if (evidence.kind == FNL_EVIDENCE_FRAME)
    fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, evidence.index);
  else if (evidence.range.start < evidence.range.end)
    fnl_timeline_fit (timeline, evidence.range);
}

static void
on_choice_changed (FnlFindingsLink *self)
{
  fnl_table_view_set_table (self->view, NULL);
  fnl_table_view_set_sort (self->view, NULL, FALSE);
  fnl_table_view_set_table (self->view, self->tables[get_choice (self)]);
}

static void
drop_tables (FnlFindingsLink *self)
{
  for (guint i = 0; i < MAX_TABLES; i++)
    g_clear_pointer (&self->tables[i], fnl_table_unref);
}

static void
link_free (gpointer self)
{
  drop_tables (self);
  g_free (self);
}

FnlFindingsLink *
fnl_findings_link_new (gpointer panel, FnlTableView *view, GtkDropDown *chooser)
{
  FnlFindingsLink *self = g_new (FnlFindingsLink, 1);

  *self = (FnlFindingsLink){ panel, view, chooser };
  g_object_set_data_full (panel, "findings-link", self, link_free);
  g_signal_connect_swapped (view, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (view, "row-activated", G_CALLBACK (on_row_activated), self);

  if (chooser != NULL)
    g_signal_connect_swapped (chooser, "notify::selected", G_CALLBACK (on_choice_changed), self);

  return self;
}

void
fnl_findings_link_set_table (FnlFindingsLink *self,
                             guint index,
                             FnlTable *table,
                             FnlEvidenceFunc func)
{
  g_clear_pointer (&self->tables[index], fnl_table_unref);
  self->tables[index] = fnl_table_ref (table);
  self->funcs[index] = func;

  if (index != get_choice (self))
    return;

  /* A row's number means something else in the new table. */
  fnl_table_view_unselect_all (self->view);
  fnl_table_view_set_table (self->view, table);
}

void
fnl_findings_link_clear (FnlFindingsLink *self)
{
  drop_tables (self);
  fnl_table_view_set_table (self->view, NULL);
}
