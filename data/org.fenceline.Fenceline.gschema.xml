<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="fenceline">
  <!-- The values are those of AdwColorScheme. -->
  <enum id="org.fenceline.Fenceline.ColorScheme">
    <value nick="system" value="0"/>
    <value nick="light" value="1"/>
    <value nick="dark" value="4"/>
  </enum>

  <enum id="org.fenceline.Fenceline.SamplingMethod">
    <value nick="auto" value="0"/>
    <value nick="perf" value="1"/>
    <value nick="timer" value="2"/>
    <value nick="off" value="3"/>
  </enum>
  <schema id="org.fenceline.Fenceline" path="/org/fenceline/Fenceline/">
    <key name="color-scheme" enum="org.fenceline.Fenceline.ColorScheme">
      <default>'system'</default>
      <summary>Light or dark</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1440, 860)</default>
      <summary>Size of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="use-cache" type="b">
      <default>true</default>
      <summary>Whether big traces get an index in the cache</summary>
    </key>
    <key name="budget" type="x">
      <range min="1" max="3600000000000"/>
      <default>16666667</default>
      <summary>Frame budget, in nanoseconds</summary>
    </key>
    <key name="compact" type="b">
      <default>false</default>
      <summary>Whether rows are thin</summary>
    </key>
    <key name="color-by-length" type="b">
      <default>false</default>
      <summary>Whether spans are colored by length, not by name</summary>
    </key>
    <key name="hide-empty" type="b">
      <default>true</default>
      <summary>Whether tracks with nothing in view hide</summary>
    </key>
    <key name="max-depth" type="u">
      <range min="0" max="4096"/>
      <default>0</default>
      <summary>Rows that a lane shows; 0 for all</summary>
    </key>
    <key name="header-width" type="i">
      <range min="120" max="800"/>
      <default>176</default>
      <summary>Width of the column of track names</summary>
    </key>
    <key name="show-bookmarks" type="b">
      <default>true</default>
      <summary>Whether bookmarks show on the ruler</summary>
    </key>
    <key name="show-log" type="b">
      <default>false</default>
      <summary>Whether log lines show on the ruler</summary>
    </key>
    <key name="gpu-overlays" type="b">
      <default>true</default>
      <summary>Whether work tints the whole queue</summary>
    </key>
    <key name="gpu-lines" type="b">
      <default>false</default>
      <summary>Whether the edges of work run through the queue</summary>
    </key>
    <key name="fence-lines" type="b">
      <default>true</default>
      <summary>Whether fence markers run through the queue</summary>
    </key>
    <key name="task-transitions" type="b">
      <default>true</default>
      <summary>Arrows between the moments of a task</summary>
    </key>
    <key name="task-connections" type="b">
      <default>true</default>
      <summary>Arrows between a task and its relatives</summary>
    </key>
    <key name="task-prerequisites" type="b">
      <default>false</default>
      <summary>Arrows between the moments of prerequisites</summary>
    </key>
    <key name="task-subsequents" type="b">
      <default>false</default>
      <summary>Arrows between the moments of subsequents</summary>
    </key>
    <key name="task-parents" type="b">
      <default>false</default>
      <summary>Arrows between the moments of parents</summary>
    </key>
    <key name="task-nested" type="b">
      <default>false</default>
      <summary>Arrows between the moments of nested tasks</summary>
    </key>
    <key name="task-critical-path" type="b">
      <default>false</default>
      <summary>Arrows along the critical path</summary>
    </key>
    <key name="show-side-panels" type="b">
      <default>true</default>
      <summary>Whether the side panels show</summary>
    </key>
    <key name="show-bottom-panels" type="b">
      <default>false</default>
      <summary>Whether the bottom panels show, or only their tabs</summary>
    </key>
    <key name="editor-command" type="s">
      <default>''</default>
      <summary>The command that opens a source file; empty for the desktop’s text editor</summary>
    </key>
    <key name="source-folders" type="a(say)">
      <default>[]</default>
      <summary>How paths in traces start, and the folders that hold those sources here</summary>
    </key>
    <key name="side-panels-width" type="i">
      <default>460</default>
      <summary>Width of the side panels</summary>
    </key>
    <key name="bottom-panels-height" type="i">
      <default>230</default>
      <summary>Height of the bottom panels</summary>
    </key>
    <key name="selection-height" type="i">
      <default>0</default>
      <summary>Height of the Selection panel; 0 for about a quarter of the window</summary>
    </key>
    <key name="hidden-timer-columns" type="as">
      <default>
        [
          'inclusive.min_ns', 'inclusive.mean_ns', 'inclusive.p95_ns',
          'inclusive.p99_ns', 'exclusive.min_ns', 'exclusive.max_ns', 'exclusive.mean_ns',
          'exclusive.median_ns', 'exclusive.p95_ns', 'exclusive.p99_ns', 'inclusive.median_ns'
        ]
      </default>
      <summary>Keys of the columns that the timer table hides</summary>
    </key>
    <key name="show-timer-histogram" type="b">
      <default>true</default>
      <summary>Whether a histogram shows under the timer table</summary>
    </key>
    <key name="passes-as-tree" type="b">
      <default>true</default>
      <summary>Whether passes show as a tree, or as a list of the leaves</summary>
    </key>
    <key name="passes-show-zero" type="b">
      <default>true</default>
      <summary>Whether passes that took no time are listed</summary>
    </key>
    <key name="passes-in-nanoseconds" type="b">
      <default>false</default>
      <summary>Whether pass times are in nanoseconds, or in milliseconds</summary>
    </key>
    <key name="passes-once-a-second" type="b">
      <default>false</default>
      <summary>Whether live passes refresh once a second, or with every frame</summary>
    </key>
    <key name="pipeline-show-heat" type="b">
      <default>true</default>
      <summary>Whether counts are colored by their share of the frame</summary>
    </key>
    <key name="pipeline-show-shares" type="b">
      <default>false</default>
      <summary>Whether counts have their share of the frame beside them</summary>
    </key>
    <key name="pipeline-show-parents" type="b">
      <default>true</default>
      <summary>Whether parent passes are listed</summary>
    </key>
    <key name="pipeline-show-roots" type="b">
      <default>true</default>
      <summary>Whether root passes are listed</summary>
    </key>
    <key name="pipeline-show-disabled" type="b">
      <default>true</default>
      <summary>Whether passes without any count are listed</summary>
    </key>
    <key name="pipeline-show-marks" type="b">
      <default>true</default>
      <summary>Whether passes are marked as parent or child</summary>
    </key>
    <key name="memory-show-buffers" type="b">
      <default>true</default>
      <summary>Whether buffers are listed</summary>
    </key>
    <key name="memory-show-images" type="b">
      <default>true</default>
      <summary>Whether images are listed</summary>
    </key>
    <key name="memory-show-transient" type="b">
      <default>true</default>
      <summary>Whether transient attachments are listed</summary>
    </key>
    <key name="memory-show-empty-pools" type="b">
      <default>true</default>
      <summary>Whether empty pools are listed</summary>
    </key>
    <key name="memory-show-unused" type="b">
      <default>true</default>
      <summary>Whether treemaps show unused bytes</summary>
    </key>
    <key name="memory-plot-heaps" type="b">
      <default>true</default>
      <summary>Whether the timeline plots the use of each heap</summary>
    </key>
    <key name="recent-memory-captures" type="as">
      <default>[]</default>
      <summary>Recent files with a snapshot of GPU memory, newest first</summary>
    </key>
    <key name="attach-address" type="s">
      <default>''</default>
      <summary>Host and port of the game last attached to</summary>
    </key>
    <key name="unreal-address" type="s">
      <default>'1981'</default>
      <summary>Where to listen for Unreal games</summary>
    </key>
    <key name="unreal-control" type="s">
      <default>''</default>
      <summary>Host of the Unreal game to ask to connect</summary>
    </key>
    <key name="launch-program" type="s">
      <default>''</default>
      <summary>Program last launched</summary>
    </key>
    <key name="launch-arguments" type="s">
      <default>''</default>
      <summary>Arguments of the program last launched</summary>
    </key>
    <key name="launch-folder" type="s">
      <default>''</default>
      <summary>Folder of the program last launched</summary>
    </key>
    <key name="launch-environment" type="s">
      <default>''</default>
      <summary>Environment of the program last launched</summary>
    </key>
    <key name="launch-follow" type="s">
      <default>''</default>
      <summary>Name of the process taken for the game in the program last launched</summary>
    </key>
    <key name="sample-method" enum="org.fenceline.Fenceline.SamplingMethod">
      <default>'auto'</default>
      <summary>How the stacks of a local program are sampled</summary>
    </key>
    <key name="sample-rate" type="u">
      <range min="10" max="10000"/>
      <default>1000</default>
      <summary>Samples a second for each busy thread</summary>
    </key>
    <key name="attach-process" type="s">
      <default>''</default>
      <summary>Name or id of the process last attached to</summary>
    </key>
    <key name="flight-recorder" type="(uuuus)">
      <default>(0, 0, 0, 2, '')</default>
      <summary>Flight recorder</summary>
      <description>
        Seconds to keep, mebibytes to keep, and milliseconds that make a frame a spike, each off at
        0; then the seconds to save around a spike, and the folder to save it in.
      </description>
    </key>
    <key name="wait-pattern" type="ms">
      <default>nothing</default>
      <summary>Name filter for the timers that are waits, in place of the usual one</summary>
    </key>
    <key name="recent-files" type="as">
      <default>[]</default>
      <summary>Recent files, newest first</summary>
    </key>
  </schema>
</schemalist>
