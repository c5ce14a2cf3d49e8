<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/fenceline/Fenceline">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>

    <file>live/attach-dialog.ui</file>
    <file>live/flight-dialog.ui</file>
    <file>live/launch-dialog.ui</file>
    <file>live/live-bar.ui</file>
    <file>live/sampling-group.ui</file>
    <file>panels/bottleneck-panel.ui</file>
    <file>panels/calls-panel.ui</file>
    <file>panels/compare-panel.ui</file>
    <file>panels/counters-panel.ui</file>
    <file>panels/explain-panel.ui</file>
    <file>panels/flame-panel.ui</file>
    <file>panels/frame-stats-panel.ui</file>
    <file>panels/frame-times-panel.ui</file>
    <file>panels/functions-panel.ui</file>
    <file>panels/gpu-memory-panel.ui</file>
    <file>panels/histogram-panel.ui</file>
    <file>panels/hitches-panel.ui</file>
    <file>panels/idle-panel.ui</file>
    <file>panels/instances-panel.ui</file>
    <file>panels/limiter-panel.ui</file>
    <file>panels/locks-panel.ui</file>
    <file>panels/log-panel.ui</file>
    <file>panels/notes-panel.ui</file>
    <file>panels/panel.ui</file>
    <file>panels/passes-panel.ui</file>
    <file>panels/pipeline-panel.ui</file>
    <file>panels/problems-panel.ui</file>
    <file>panels/sample-picker.ui</file>
    <file>panels/selection-panel.ui</file>
    <file>panels/snapshot-item.ui</file>
    <file>panels/snapshot-picker.ui</file>
    <file>panels/source-panel.ui</file>
    <file>panels/swap-chain-item.ui</file>
    <file>panels/tasks-panel.ui</file>
    <file>panels/timers-panel.ui</file>
    <file>panels/treemap-view.ui</file>
    <file>timeline/timeline-view.ui</file>
    <file>timeline/track-list.ui</file>
    <file>widgets/notice.ui</file>
    <file>widgets/table-view.ui</file>
    <file>widgets/tick-rate-dialog.ui</file>
    <file>widgets/wait-button.ui</file>
    <file>window/panel-dock.ui</file>
    <file>window/welcome-page.ui</file>
    <file>window/window.ui</file>
    <file>window/workspace.ui</file>
  </gresource>
  <gresource prefix="/org/fenceline/Fenceline/icons/scalable/actions">
    <file alias="panel-bottom-symbolic.svg">icons/panel-bottom-symbolic.svg</file>
    <file alias="panel-side-symbolic.svg">icons/panel-side-symbolic.svg</file>
    <file alias="pass-child-symbolic.svg">icons/pass-child-symbolic.svg</file>
    <file alias="pass-parent-symbolic.svg">icons/pass-parent-symbolic.svg</file>
    <file alias="table-columns-symbolic.svg">icons/table-columns-symbolic.svg</file>
  </gresource>
  <gresource prefix="/org/fenceline/Fenceline/icons/scalable/apps">
    <file alias="org.fenceline.Fenceline.svg">../data/icons/org.fenceline.Fenceline.svg</file>
  </gresource>
</gresources>
