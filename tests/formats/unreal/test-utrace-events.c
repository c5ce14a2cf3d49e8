/* All events but scopes. */

#include "config.h"

#include "test-utrace.h"

#define SYNCS "sync\nsync\nsync\n"
#define GPU "2 GpuProfiler."
#define TASK(thread, step, time, id)                                                               \
#thread " TaskTrace." #step " nosync Timestamp:u64=@" #time " TaskId:u64=" #id
#define CSV "2 CsvProfiler."

/* clang-format off */
static const Case cases[] = {
  { "threads", 5, 7, FNL_DUMP_TRACKS,
    "0x3ffe $Trace.ThreadInfo ThreadId:u32=2 SystemId:u32=70 SortHint:i32=-1 Name:str=GameThread\n"
    "2 $Trace.ThreadGroupBegin Name:str=Workers\n"
    "3 $Trace.ThreadInfo ThreadId:u32=3 SystemId:u32=71 SortHint:i32=0 Name:str=Loner\n"
    "2 $Trace.ThreadInfo ThreadId:u32=4 SystemId:u32=72 SortHint:i32=0 'Name:str=Worker 1'\n"
    "2 $Trace.ThreadGroupEnd\n"
    "2 $Trace.ThreadInfo ThreadId:u32=5 SystemId:u32=73 SortHint:i32=0 Name:str=Audio\n",
    "thread -/Audio\nthread -/GameThread\nthread -/Loner\nthread Workers/Worker 1\n" },
  { "threads-that-name-themselves", 4, 4, FNL_DUMP_TRACKS,
    "2 $Trace.ThreadInfo SystemId:u32=70 SortHint:i32=0 Name:str=GameThread\n",
    "thread -/GameThread\n" },
  { "session", 4, 7, FNL_DUMP_SUMMARY,
    "1 Diagnostics.Session2 ConfigurationType:u8=4 TargetType:u8=2 Changelist:u32=12"
    " Platform:str=Linux AppName:str=Moles 'CommandLine:wstr= -trace=cpu'\n"
    "1 Trace.ChannelAnnounce Id:u32=1 IsEnabled:u8=0 Name:str=Gpu\n"
    "1 Trace.ChannelAnnounce Id:u32=2 IsEnabled:u8=1 Name:str=Log\n"
    "1 Trace.ChannelAnnounce Id:u32=3 IsEnabled:u8=0 Name:str=Cpu\n"
    "1 Trace.ChannelToggle Id:u32=3 IsEnabled:u8=1\n",
    "format utrace\nextent 0..0\ndetail Application=Moles\ndetail Platform=Linux\n"
    "detail Command line=-trace=cpu\ndetail Configuration=Shipping\ndetail Target=Server\n"
    "detail Changelist=12\ndetail Channels=Cpu, Log\n" },
  { "frames", 4, 7, FNL_DUMP_FRAMES,
    "2 Misc.EndFrame Cycle:u64=@5 FrameType:u8=0\n"
    "2 Misc.BeginFrame Cycle:u64=@10 FrameType:u8=0\n3 Misc.BeginFrame Cycle:u64=@15 FrameType:u8=1\n"
    "2 Misc.EndFrame Cycle:u64=@20 FrameType:u8=0\n3 Misc.EndFrame Cycle:u64=@28 FrameType:u8=1\n"
    "2 Misc.BeginFrame Cycle:u64=@21 FrameType:u8=0\n2 Misc.EndFrame Cycle:u64=@22 FrameType:u8=9\n",
    "game frame 0 10..20\nrender frame 0 15..28\nnote unpaired-mark x1\n" },
  { "frame-without-end", 4, 7, FNL_DUMP_FRAMES,
    "2 Misc.BeginFrame Cycle:u64=@10 FrameType:u8=0\n2 Misc.BeginFrame Cycle:u64=@20 FrameType:u8=0\n"
    "2 Misc.EndFrame Cycle:u64=@30 FrameType:u8=0\n2 Misc.BeginFrame Cycle:u64=@30 FrameType:u8=0\n",
    "game frame 0 20..30\nloss broken-frame x1\n" },
  { "frames-in-steps", 4, 4, FNL_DUMP_FRAMES,
    "2 Misc.BeginGameFrame attach:u8[]=v@10\n3 Misc.BeginRenderFrame attach:u8[]=v@15\n"
    "2 Misc.EndGameFrame attach:u8[]=v300\n3 Misc.EndRenderFrame attach:u8[]=v5\n"
    "2 Misc.BeginGameFrame attach:u8[]=v1\n2 Misc.EndGameFrame attach:u8[]=v9\n",
    "game frame 0 10..310\ngame frame 1 311..320\nrender frame 0 15..20\n" },
  { "log-and-bookmarks", 4, 7, FNL_DUMP_MARKERS,
    "2 Logging.LogMessage nosync LogPoint:u64=8 Cycle:u64=@10 FormatArgs:u8[]=02,44,c2,ff,ff,ff,ff,w:é\n"
    "2 Misc.Bookmark nosync Cycle:u64=@20 BookmarkPoint:u64=8 FormatArgs:u8[]=01,c1,s:Cave\n"
    "1 Logging.LogCategory CategoryPointer:u64=3 DefaultVerbosity:u8=5 Name:str=LogMole\n"
    "1 Logging.LogMessageSpec LogPoint:u64=8 CategoryPointer:u64=3 Line:i32=4 Verbosity:u8=0x43"
    " FileName:str=m.cpp 'FormatString:wstr=%d of %s'\n"
    "1 Misc.BookmarkSpec BookmarkPoint:u64=8 Line:i32=9 'FormatString:wstr=Map %s' FileName:str=b.cpp\n"
    "2 Logging.LogMessage nosync LogPoint:u64=9 Cycle:u64=@30 FormatArgs:u8[]=01,c1,s:orphan\n",
    "bookmark 20 Map Cave Source='b.cpp:9'\n"
    "log 10@Thread 2 level 2 LogMole m.cpp:4 -1 of é\nlog 30@Thread 2 level 3 - -:0 orphan\n"
    "note missing-spec x1\n" },
  { "log-in-attachments", 4, 4, FNL_DUMP_MARKERS,
    "3 Logging.LogCategory CategoryPointer:u64=3 attach:u8[]=w:LogOld\n"
    "3 Logging.LogMessageSpec LogPoint:u64=8 CategoryPointer:u64=3 Line:i32=4 Verbosity:u8=6"
    " attach:u8[]=s:m.cpp,w:got=%u\n"
    "2 Logging.LogMessage LogPoint:u64=8 Cycle:u64=@10 attach:u8[]=01,41,07\n",
    "log 10@Thread 2 level 4 LogOld m.cpp:4 got=7\n" },
  { "regions", 5, 7, FNL_DUMP_TRACKS,
    "2 Misc.RegionBegin Cycle:u64=@10 RegionName:wstr=Load Category:wstr=\n"
    "2 Misc.RegionBeginWithId CycleAndId:u64=@20 RegionName:wstr=Cook Category:wstr=\n"
    "2 Misc.RegionBegin Cycle:u64=@25 RegionName:wstr=Forever Category:wstr=Net\n"
    "2 Misc.RegionEnd Cycle:u64=@30 RegionName:wstr=Load\n"
    "2 Misc.RegionEnd Cycle:u64=@35 RegionName:wstr=Load\n"
    "2 Misc.RegionEndWithId Cycle:u64=@40 RegionId:u64=@20\n",
    "async -/Net\n 25..40 Forever (open)\nasync -/Regions\n 10..30 Load\n lane\n 20..40 Cook\n"
    "thread -/Thread 2\nnote unpaired-mark x1\n" },
  { "serials/across-threads-and-the-wrap", 5, 7, FNL_DUMP_TRACKS,
    SYNCS "serial 0xfffffe\n3 Other.Thing\nhold 2\n"
    "2 Misc.RegionBegin Cycle:u64=@10 RegionName:wstr=R\n2 Other.Thing\n"
    "3 Misc.RegionEnd Cycle:u64=@20 RegionName:wstr=R\n"
    "3 Misc.RegionBegin Cycle:u64=@30 RegionName:wstr=R\n"
    "2 Misc.RegionEnd Cycle:u64=@40 RegionName:wstr=R\nsend 2\n",
    "async -/Regions\n 10..20 R\n 30..40 R\nthread -/Thread 2\nthread -/Thread 3\nnote unread-events x2\n" },
  { "serials/gaps", 5, 7, FNL_DUMP_FRAMES,
    "serial 700\n2 Misc.BeginFrame Cycle:u64=@10\nserial 900\n2 Misc.EndFrame Cycle:u64=@20\n" SYNCS
    "serial 950\n2 Misc.BeginFrame Cycle:u64=@30\n2 Misc.EndFrame Cycle:u64=@40\n",
    "game frame 0 10..20\ngame frame 1 30..40\n" },
  { "counters", 4, 7, FNL_DUMP_COUNTERS,
    "1 Counters.Spec Id:u16=1 Type:u8=0 DisplayHint:u8=1 Name:str=Heap\n"
    "1 Counters.Spec Id:u16=2 Type:u8=0 DisplayHint:u8=0 Name:str=Silent\n"
    "2 Counters.SetValueInt Cycle:u64=@10 Value:i64=-5000000000 CounterId:u16=1\n"
    "2 Counters.SetValueFloat Cycle:u64=@20 Value:f64=0.25 CounterId:u16=3\n"
    "1 Counters.Spec Id:u16=3 Type:u8=1 DisplayHint:u8=0 Name:str=Late\n",
    "counter -/Heap (bytes)\n 10 -5000000000\ncounter -/Late\n 20 0.25\n" },
  { "stats", 5, 7, FNL_DUMP_COUNTERS,
    "1 Stats.Spec Id:u32=1 IsMemory:u8=0 ShouldClearEveryFrame:u8=1 Name:str=Draws Group:str=RHI\n"
    "1 Stats.Spec Id:u32=2 IsMemory:u8=1 ShouldClearEveryFrame:u8=0 Name:str=Pool Group:str=\n"
    "2 Stats.EventBatch2 nosync Data:u8[]=v8,v@10,v10,v20,v8,v9,v30,v19,v1,v5\n"
    "3 Stats.EventBatch2 nosync Data:u8[]=v8,v@20,v20,v50,00,00,00,00,00,00,e0,3f\n"
    "2 Misc.BeginFrame Cycle:u64=@50\n",
    "counter -/Pool (bytes)\n 61 -3\n 70 -2.5\n"
    "counter RHI/Draws\n 10 1\n 20 2\n 30 6\n 50 0\n 60 -1\n" },
  { "stats-in-steps", 4, 5, FNL_DUMP_COUNTERS,
    "2 Stats.EventBatch nosync Data:u8[]=v8,v@10\n"
    "2 Stats.EventBatch nosync Data:u8[]=v13,v5,00,00,00,00,00,00,04,40\n",
    "counter -/Stat 1\n 10 1\n 15 2.5\n" },
  { "gpu/frames", 4, 7, FNL_DUMP_TRACKS,
    "2 Misc.BeginFrame Cycle:u64=@0 FrameType:u8=1\n2 Misc.EndFrame Cycle:u64=@9000 FrameType:u8=1\n"
    "2 Misc.BeginFrame Cycle:u64=@9000 FrameType:u8=1\n"
    GPU "Frame CalibrationBias:u64=4999999000 TimestampBase:u64=1002 RenderingFrameNumber:u32=500"
    " Data:u8[]=v1,07,00,00,00,v3,08,00,00,00,v4,v14\n"
    "1 GpuProfiler.EventSpec EventType:u32=7 Name:u16[]=70,0\n"
    "1 GpuProfiler.EventSpec EventType:u32=8 Name:u16[]=71\n"
    GPU "Frame2 CalibrationBias:u64=-1000 TimestampBase:u64=5000001020 RenderingFrameNumber:u32=501"
    " Data:u8[]=v1,07,00,00,00,v2\n",
    "queue -/GPU0\n 2000..12000 F =0\n  3000..5000 G =0\n work 2000..12000 submit none@- frame 0\n"
    "queue -/GPU1\n 20000..21000 F =1\n work 20000..21000 submit none@- frame 1\n"
    "thread -/Thread 2\n" },
  { "gpu/queues", 7, 7, FNL_DUMP_TRACKS | FNL_DUMP_COUNTERS,
    "1 GpuProfiler.QueueSpec QueueId:u32=0 TypeString:wstr=Graphics\n"
    "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=1 StaticName:wstr=Scene NameFormat:wstr= FieldNames:u8[]=\n"
    "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=2 StaticName:wstr= NameFormat:wstr=View%d FieldNames:u8[]=c:Id\n"
    GPU "EventBeginWork nosync QueueId:u32=0 GPUTimestampTOP:u64=@100 CPUTimestamp:u64=@40\n"
    GPU "EventBeginBreadcrumb nosync SpecId:u32=1 QueueId:u32=0 GPUTimestampTOP:u64=@100 Metadata:u8[]=\n"
    GPU "EventBeginBreadcrumb nosync SpecId:u32=2 QueueId:u32=0 GPUTimestampTOP:u64=@110 Metadata:u8[]=03\n"
    GPU "EventEndBreadcrumb nosync QueueId:u32=0 GPUTimestampBOP:u64=@105\n"
    GPU "EventBeginBreadcrumb nosync SpecId:u32=1 QueueId:u32=0 GPUTimestampTOP:u64=0 Metadata:u8[]=\n"
    GPU "EventEndBreadcrumb nosync QueueId:u32=0 GPUTimestampBOP:u64=@120\n"
    GPU "EventEndBreadcrumb nosync QueueId:u32=0 GPUTimestampBOP:u64=@150\n"
    GPU "EventBeginBreadcrumb nosync SpecId:u32=1 QueueId:u32=0 GPUTimestampTOP:u64=@140 Metadata:u8[]=\n"
    GPU "EventEndBreadcrumb nosync QueueId:u32=0 GPUTimestampBOP:u64=@190\n"
    GPU "EventStats nosync QueueId:u32=0 NumDraws:u32=2 NumPrimitives:u32=30\n"
    GPU "EventStats nosync QueueId:u32=0 NumDraws:u32=1 NumPrimitives:u32=6\n"
    GPU "EventEndWork nosync QueueId:u32=0 GPUTimestampBOP:u64=@200\n"
    GPU "EventFrameBoundary nosync QueueId:u32=0 FrameNumber:u32=9\n"
    GPU "WaitFence nosync QueueId:u32=0x20101 CPUTimestamp:u64=@45 QueueToWaitForId:u32=0 Value:u64=-1\n"
    GPU "SignalFence nosync QueueId:u32=0 CPUTimestamp:u64=@42 Value:u64=-1\n"
    GPU "EventWait nosync QueueId:u32=0x20101 StartTime:u64=@50 EndTime:u64=@200\n"
    "1 GpuProfiler.QueueSpec QueueId:u32=0x20101 TypeString:wstr=Compute\n",
    "queue -/GPU0-Graphics0\n 100..150 Scene\n  110..110 View3 Label='View3' Id=3\n lane\n 140..190 Scene\n"
    " work 100..200 submit 40@Thread 2\n signal 42 GPU0-Graphics0=18446744073709551615 cpu 42@Thread 2\n"
    "queue -/GPU1-Compute2\n stall 50..200\n wait 45 GPU0-Graphics0=18446744073709551615 cpu 45@Thread 2\n"
    "thread -/Thread 2\n"
    "counter GPU/GPU0-Graphics0 draw calls\n 200 3\ncounter GPU/GPU0-Graphics0 primitives\n 200 36\n"
    "loss negative-length x1\nloss untimed-gpu-event x1\nnote fence-value-limit x2\n" },
  { "tasks", 5, 7, FNL_DUMP_TASKS,
    TASK (3, Started, 40, 1) "\n" TASK (3, Finished, 50, 1) "\n" TASK (3, Completed, 60, 1) "\n"
    TASK (2, Created, 10, 1) " TaskSize:u64=8\n" TASK (2, Launched, 20, 1) " DebugName:wstr=Cull Tracked:u8=1\n"
    TASK (2, Scheduled, 30, 1) "\n" TASK (2, Destroyed, 70, 1) "\n"
    TASK (2, Launched, 21, 2) " DebugName:wstr= Tracked:u8=1\n" TASK (2, Launched, 42, 3) " DebugName:wstr= Tracked:u8=1\n"
    TASK (2, SubsequentAdded, 22, 1) " SubsequentId:u64=2\n" TASK (3, NestedAdded, 43, 1) " NestedId:u64=3\n"
    "2 TaskTrace.WaitingStarted nosync Timestamp:u64=@35 Tasks:u64[]=1,2\n"
    "2 TaskTrace.WaitingFinished nosync Timestamp:u64=@65\n",
    "task 1 Cull 10@Thread 2 20@Thread 2 30@Thread 2 40@Thread 3 50@Thread 3 60@Thread 3 70@Thread 2\n"
    "task 2 - none@- 21@Thread 2 none@- none@- none@- none@- none@-\n"
    "task 3 - none@- 42@Thread 2 none@- none@- none@- none@- none@-\n"
    "link 1>2 kind 2 22\nlink 3>1 kind 1 43\ntask wait 35..65 @Thread 2 1 2\n" },
  { "context-switches", 5, 7, FNL_DUMP_TRACKS,
    "2 $Trace.ThreadInfo ThreadId:u32=2 SystemId:u32=70 Name:str=Game\n"
    "2 PlatformEvent.ContextSwitch nosync StartTime:u64=@10 EndTime:u64=@20 ThreadId:u32=70 CoreNumber:u8=3\n",
    "core -/Core 3\n 10..20 Game\nthread -/Game\nswitch 70 on 3 10 10..20 waker 0 unknown\n" },
  { "csv-profiler", 4, 7, FNL_DUMP_FRAME_STATS,
    "3 $Trace.ThreadInfo ThreadId:u32=3 SystemId:u32=71 Name:str=Render\n4 Other.Thing\n"
    "1 CsvProfiler.RegisterCategory Index:i32=1 Name:str=AI\n"
    "1 CsvProfiler.DefineInlineStat StatId:u64=2 CategoryIndex:i32=1 Name:str=Think\n"
    "1 CsvProfiler.DefineDeclaredStat StatId:u64=3 CategoryIndex:i32=0 Name:str=Moles\n"
    CSV "BeginCapture Cycle:u64=@5 RenderThreadId:u32=71 RHIThreadId:u32=4 EnableCounts:u8=1 FileName:wstr=p.csv\n"
    CSV "BeginStat StatId:u64=2 Cycle:u64=@10\n" CSV "EndStat StatId:u64=2 Cycle:u64=@11\n"
    CSV "BeginExclusiveStat StatId:u64=2 Cycle:u64=@12\n" CSV "EndExclusiveStat StatId:u64=2 Cycle:u64=@13\n"
    CSV "CustomStatInt StatId:u64=3 Cycle:u64=@14 Value:i32=-4 OpType:u8=3\n"
    CSV "CustomStatFloat StatId:u64=3 Cycle:u64=@15 Value:f32=0.5 OpType:u8=1\n"
    CSV "Event Cycle:u64=@16 CategoryIndex:i32=1 Text:wstr=Wave\n"
    CSV "Metadata Key:wstr=map Value:wstr=Cave\n" CSV "EndCapture Cycle:u64=@20\n",
    "stat category 1 AI\nstat 2 Think category 1 inline\nstat 3 Moles category 0\n"
    "stat marker 10@Thread 2 2 operation 0 0\nstat marker 11@Thread 2 2 operation 1 0\n"
    "stat marker 12@Thread 2 2 operation 2 0\nstat marker 13@Thread 2 2 operation 3 0\n"
    "stat marker 14@Thread 2 3 operation 7 -4\nstat marker 15@Thread 2 3 operation 5 0.5\n"
    "stat event 16@Thread 2 category 1 Wave\n"
    "stat capture 5..20 p.csv render Render rhi Thread 4 counts\nstat metadata map=Cave\nnote unread-events x1\n" },
};
/* clang-format on */

void
add_event_tests (void)
{
  add_cases (cases, G_N_ELEMENTS (cases));
}
