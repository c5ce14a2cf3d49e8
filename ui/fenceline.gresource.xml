<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/fenceline/Fenceline">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>

    <file>attach-dialog.ui</file>
    <file>calls-panel.ui</file>
    <file>compare-panel.ui</file>
    <file>counters-panel.ui</file>
    <file>explain-panel.ui</file>
    <file>flight-dialog.ui</file>
    <file>frame-stats-panel.ui</file>
    <file>frame-times-panel.ui</file>
    <file>histogram-panel.ui</file>
    <file>hitches-panel.ui</file>
    <file>idle-panel.ui</file>
    <file>launch-dialog.ui</file>
    <file>limiter-panel.ui</file>
    <file>live-bar.ui</file>
    <file>log-panel.ui</file>
    <file>memory-panel.ui</file>
    <file>notice.ui</file>
    <file>panel-dock.ui</file>
    <file>passes-panel.ui</file>
    <file>pipeline-panel.ui</file>
    <file>problems-panel.ui</file>
    <file>selection-panel.ui</file>
    <file>snapshot-item.ui</file>
    <file>snapshot-picker.ui</file>
    <file>swap-chain-item.ui</file>
    <file>table-view.ui</file>
    <file>tasks-panel.ui</file>
    <file>tick-rate-dialog.ui</file>
    <file>timeline-view.ui</file>
    <file>timers-panel.ui</file>
    <file>track-list.ui</file>
    <file>treemap-view.ui</file>
    <file>wait-button.ui</file>
    <file>welcome-page.ui</file>
    <file>window.ui</file>
    <file>workspace.ui</file>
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
