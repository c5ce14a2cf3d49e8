#include "config.h"

#include "fnl-packings.h"

#include "fnl-session.h"
#include "store/fnl-archive-private.h"

/* Each FNL_ASSERT_MEMBERS() below fails the build when its struct gains a member, which must then
 * be added to the packing. */

#define LIST_MEMBER(Type, member) FNL_MEMBER (Type, member),

/* Defines fnl_NAME_packing. After @Type come its members, each a number or a string. */
#define DEFINE_PACKING(name, Type, ...)                                                            \
  static const FnlMember name##_members[] = { FNL_MAP (LIST_MEMBER, Type, __VA_ARGS__) };          \
  const FnlPacking fnl_##name##_packing = FNL_PACKING (Type, name##_members)

FNL_ASSERT_MEMBERS (FnlMoment, time, track);

FNL_ASSERT_MEMBERS (FnlRange, start, end);
DEFINE_PACKING (range, FnlRange, start, end);

FNL_ASSERT_MEMBERS (FnlRowArgs, index, args);
DEFINE_PACKING (row_args, FnlRowArgs, index, args);

FNL_ASSERT_MEMBERS (FnlGpuWork, start, end, submit, frame);
DEFINE_PACKING (gpu_work, FnlGpuWork, start, end, submit.time, submit.track, frame);

/* The first members of this packing must be in the order of the enum FnlFenceMember. */
FNL_ASSERT_MEMBERS (FnlFenceMarker, time, cpu, value, fence, track, operation, has_gpu_time);
DEFINE_PACKING (fence_marker,
                FnlFenceMarker,
                time,
                operation,
                value,
                fence,
                track,
                has_gpu_time,
                cpu.time,
                cpu.track);

FNL_ASSERT_MEMBERS (FnlFlowEnd, time, track, binding, timer);
FNL_ASSERT_MEMBERS (FnlFlow, near, far, name);
DEFINE_PACKING (flow,
                FnlFlow,
                near.time,
                near.track,
                near.binding,
                near.timer,
                far.time,
                far.track,
                far.binding,
                far.timer,
                name);

FNL_ASSERT_MEMBERS (FnlSample, time, weight, stack);
DEFINE_PACKING (sample, FnlSample, time, weight, stack);

FNL_ASSERT_MEMBERS (FnlSampledWait, start, end, stack, holder, is_guess);
DEFINE_PACKING (sampled_wait, FnlSampledWait, start, end, stack, holder, is_guess);

FNL_ASSERT_MEMBERS (FnlTaskRun, start, task, track);
DEFINE_PACKING (task_run, FnlTaskRun, start, task, track);

/* Links and tasks must be packed in the order of FNL_LINK_MEMBER_* and FNL_TASK_MEMBER_*. */
FNL_ASSERT_MEMBERS (FnlTaskLink, from, to, time, kind, previous_in, previous_out);
DEFINE_PACKING (task_link, FnlTaskLink, from, to, time, kind, previous_in, previous_out);

#define EACH_STAGE(member)                                                                         \
  member[0], member[1], member[2], member[3], member[4], member[5], member[6]

FNL_ASSERT_MEMBERS (FnlTask, id, name, times, tracks, last_link_in, last_link_out);
DEFINE_PACKING (task,
                FnlTask,
                id,
                name,
                EACH_STAGE (times),
                EACH_STAGE (tracks),
                last_link_in,
                last_link_out);
G_STATIC_ASSERT (G_N_ELEMENTS (task_members) == FNL_TASK_MEMBER_LAST_LINK_OUT + 1);
