/* The fields of FnlTimelineView, shared with its actions. */

#pragma once

#include "fnl-frame-bars-area.h"
#include "fnl-timeline-view.h"
#include "fnl-track-area.h"
#include "fnl-track-list.h"
#include "fnl-trail-bar.h"
#include "state/fnl-timeline-controls.h"

struct _FnlTimelineView
{
  AdwBin parent_instance;

  FnlTimeline *timeline;
  FnlSelection *selection;
  GSimpleActionGroup *actions;
  AdwAnimation *row_height_animation;
  gboolean is_compact;
  gboolean is_syncing; /* the scrollbars are being set from the timeline, not by the user */

  FnlFrameBarsArea *frame_bars;
  FnlTrackArea *tracks;
  FnlTrailBar *trail;
  GtkAdjustment *time_adjustment;
  GtkAdjustment *scroll_adjustment;
  GtkAdjustment *rate_adjustment;
  GtkWidget *vertical_scrollbar;
  GtkSearchBar *search_bar;
  GtkEditable *search_entry;
  GtkLabel *match_count;
  GtkWidget *link_notice;
  GtkLabel *link_notice_label;
  GtkWidget *show_linked_button;
  GtkMenuButton *tracks_button;
  GtkButton *hidden_button;
  FnlTrackList *track_list;
  GtkMenuButton *options_button;
  GtkWidget *budget_row;
  GtkWidget *arrows_button;
  GtkPopover *arrows_popover;
  GMenuModel *context_menu;
};

void fnl_timeline_view_init_actions (FnlTimelineView *self);
void fnl_timeline_view_update_actions (FnlTimelineView *self);
