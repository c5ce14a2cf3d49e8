/* The game as an Unreal trace. */

#include "config.h"

#include "fnl-test-flight-private.h"
#include "fnl-test-utrace.h"

#define FIRST_FRESH_ID 100
#define N_THREAD_IDS 16000

typedef struct
{
  const FnlTestFlightPlan *plan;
  GRand *rand;
  FnlTestUtrace *trace;
  guint next_id;
  guint n_threads;
} Game;

#define RUN(self, ...) fnl_test_utrace_runf ((self)->trace, __VA_ARGS__)
#define T "%" G_GINT64_FORMAT

static gpointer
create (const FnlTestFlightPlan *plan)
{
  Game *self = g_new (Game, 1);

  *self = (Game){ plan, g_rand_new_with_seed (plan->seed), fnl_test_utrace_new (7, 4000),
                  FIRST_FRESH_ID };
  fnl_test_utrace_add_clock (self->trace);
  fnl_test_utrace_run (
      self->trace,
      "sync\nsync\nsync\n"
      "2 $Trace.ThreadInfo ThreadId:u32=2 SystemId:u32=70 Name:str=GameThread\n"
      "1 CpuProfiler.EventSpec Id:u32=1 Name:str=Level\n"
      "1 CpuProfiler.EventSpec Id:u32=2 Name:str=Tick\n"
      "1 CpuProfiler.EventSpec Id:u32=3 Name:str=Step\n"
      "1 CpuProfiler.MetadataSpec Id:u32=4 Name:str=Load NameFormat:wstr=%s FieldNames:u8[]=c:Path\n"
      "1 GpuProfiler.QueueSpec QueueId:u32=0 TypeString:wstr=Graphics\n"
      "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=1 StaticName:wstr=Scene NameFormat:wstr= FieldNames:u8[]=\n"
      "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=2 StaticName:wstr= NameFormat:wstr=%s FieldNames:u8[]=c:Id\n"
      "1 Logging.LogCategory CategoryPointer:u64=3 DefaultVerbosity:u8=5 Name:str=LogMole\n"
      "1 Logging.LogMessageSpec LogPoint:u64=8 CategoryPointer:u64=3 Line:i32=4 Verbosity:u8=3 FileName:str=a.cpp FormatString:wstr=Dug\n"
      "1 Counters.Spec Id:u16=1 Type:u8=0 DisplayHint:u8=1 Name:str=Heap\n"
      "2 CsvProfiler.BeginCapture Cycle:u64=@5 RenderThreadId:u32=0 RHIThreadId:u32=0 EnableCounts:u8=0 FileName:wstr=p.csv\n"
      "2 batch 10+1\n");

  return self;
}

static void
destroy (gpointer game)
{
  Game *self = game;

  fnl_test_utrace_free (self->trace);
  g_rand_free (self->rand);
  g_free (self);
}

static void
add_pass (Game *self, guint spec, const char *metadata, FnlRange range)
{
  RUN (
      self,
      "2 GpuProfiler.EventBeginBreadcrumb nosync SpecId:u32=%u QueueId:u32=0 GPUTimestampTOP:u64=@" T
      " Metadata:u8[]=%s\n"
      "2 GpuProfiler.EventEndBreadcrumb nosync QueueId:u32=0 GPUTimestampBOP:u64=@" T,
      spec, range.start, metadata, range.end);
}

static void
add_fresh (Game *self, FnlFreshKind kind, FnlTime time)
{
  guint id = self->next_id++;
  guint thread = FIRST_FRESH_ID + self->n_threads % N_THREAD_IDS;
  char name[32];

  g_snprintf (name, sizeof name, "c:Fresh%u", id);

  if (kind == FNL_FRESH_THREADS)
    {
      self->n_threads++;
      RUN (self,
           "%u $Trace.ThreadInfo ThreadId:u32=%u SystemId:u32=%u Name:str=Fresh%u\n"
           "%u batch " T "+3 " T "-\n%u CpuProfiler.EndThread",
           thread, thread, id, id, thread, time, time + 90, thread);
    }
  else if (kind == FNL_FRESH_SITES)
    RUN (self, "1 CpuProfiler.EventSpec Id:u32=%u Name:str=Fresh%u\n3 batch " T "+%u " T "-", id,
         id, time, id, time + 50 + id % 50);
  else if (kind == FNL_FRESH_NAMES)
    add_pass (self, 2, name, (FnlRange){ time, time + 90 });
  else if (kind == FNL_FRESH_ARGUMENTS)
    RUN (self,
         "3 CpuProfiler.Metadata nosync Id:u32=%u SpecId:u32=4 Metadata:u8[]=%s\n3 batch " T
         "+m%u " T "-",
         id, name, time, id, time + 90);
  else if (kind == FNL_FRESH_COUNTERS)
    RUN (
        self,
        "1 Stats.Spec Id:u32=%u IsMemory:u8=0 ShouldClearEveryFrame:u8=0 Name:str=Fresh%u Group:str=RHI\n"
        "2 Stats.EventBatch2 nosync Data:u8[]=v%u,v@" T,
        id, id, id << 3, time);
  else if (kind == FNL_FRESH_TASKS)
    RUN (self,
         "2 TaskTrace.Launched nosync Timestamp:u64=@" T
         " TaskId:u64=%u DebugName:wstr=Fresh%u Tracked:u8=1\n"
         "3 TaskTrace.Started nosync Timestamp:u64=@" T " TaskId:u64=%u\n"
         "3 TaskTrace.Finished nosync Timestamp:u64=@" T " TaskId:u64=%u",
         time, id, id, time + 10, id, time + 90, id);
  else if (kind == FNL_FRESH_STATS)
    RUN (self,
         "1 CsvProfiler.DefineDeclaredStat StatId:u64=%u CategoryIndex:i32=0 Name:str=Fresh%u\n"
         "2 CsvProfiler.CustomStatInt StatId:u64=%u Cycle:u64=@" T " Value:i32=4 OpType:u8=0",
         id, id, id, time);
  else if (kind == FNL_FRESH_ASYNC_TRACKS)
    RUN (self,
         "2 Misc.RegionBegin Cycle:u64=@" T " RegionName:wstr=Fresh%u Category:wstr=Fresh%u\n"
         "2 Misc.RegionEnd Cycle:u64=@" T " RegionName:wstr=Fresh%u",
         time, id, id, time + 90, id);
}

static GBytes *
play_frame (gpointer game, guint number)
{
  Game *self = game;
  FnlTime start = 1000 + number * FNL_TEST_FRAME_LENGTH;
  FnlTime middle = start + g_rand_int_range (self->rand, 2000000, 9000000);
  FnlTime end = start + FNL_TEST_FRAME_LENGTH - g_rand_int_range (self->rand, 1000, 900000);
  FnlTime time = start + 13 * FNL_MILLISECOND;

  RUN (self,
       "2 Misc.BeginFrame Cycle:u64=@" T " FrameType:u8=0\n"
       "2 batch " T "+2 " T "+3 " T "- " T "-\n"
       "2 GpuProfiler.EventBeginWork nosync QueueId:u32=0 GPUTimestampTOP:u64=@" T
       " CPUTimestamp:u64=@" T,
       start, start, start + 100, middle, end, start + 500, start + 200);
  add_pass (self, 1, "", (FnlRange){ start + 500, middle });
  RUN (self,
       "2 GpuProfiler.EventEndWork nosync QueueId:u32=0 GPUTimestampBOP:u64=@" T "\n"
       "2 GpuProfiler.SignalFence nosync QueueId:u32=0 CPUTimestamp:u64=@" T " Value:u64=%u\n"
       "2 Logging.LogMessage nosync LogPoint:u64=8 Cycle:u64=@" T " FormatArgs:u8[]=00\n"
       "2 Counters.SetValueInt Cycle:u64=@" T " Value:i64=%u CounterId:u16=1\n"
       "2 PlatformEvent.ContextSwitch nosync StartTime:u64=@" T " EndTime:u64=@" T
       " ThreadId:u32=70 CoreNumber:u8=3",
       middle, middle, number, middle, middle, number % 17, start, middle);

  for (FnlFreshKind kind = 0; kind < FNL_N_FRESH_KINDS; kind++)
    for (guint i = 0; i < self->plan->n_fresh && fnl_plan_has_fresh (self->plan, kind); i++)
      add_fresh (self, kind, time += 150);

  RUN (self, "2 Misc.EndFrame Cycle:u64=@" T " FrameType:u8=0", end);

  return fnl_test_utrace_take (self->trace);
}

const FnlTestGameClass fnl_test_unreal_game = { create, play_frame, destroy };
