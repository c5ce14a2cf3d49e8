/* A small session with one of everything that the timeline draws. In ms:
 *
 *   Graphics   work 4-9 (submitted by Game at 3) with the pass Shadows 4-8; signals Timeline 1 at 9
 *   Compute    stalls 5-9; waits for 1 at 9, and for 7, which never comes, at 15; work 9-12 with
 * Blur Game       Frame 0-10 holds Input 1-2, Physics 2-6 (holds Solve 3-5); Frame 10-40 holds
 * Physics 12-38 Worker 1   Animate 2-4, which is task 1, launched by Game at 1.5; a flow from it to
 * Skin Worker 2   Skin 5-8, which is task 2, and needs task 1
 *
 * Besides, game frames 0-10 and 10-40, the bookmark Boss at 20, and the counter Memory. */

#pragma once

#include "build/fnl-builder.h"

G_BEGIN_DECLS

enum
{
  FNL_SCENE_GRAPHICS,
  FNL_SCENE_COMPUTE,
  FNL_SCENE_GAME,
  FNL_SCENE_WORKER_1,
  FNL_SCENE_WORKER_2
};

FnlBuilder *fnl_test_scene_new_builder (void);
FnlSession *fnl_test_scene_new (void);

G_END_DECLS
