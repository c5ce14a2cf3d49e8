/* The render thread: it turns scenes into GPU work, a frame or two behind the game. */

#pragma once

#include "demo-options.h"
#include "world/demo-scene.h"

typedef struct DemoRenderer DemoRenderer;

DemoRenderer *demo_renderer_new (const DemoOptions *options);

/* Draws the frames that have been handed over, then frees @renderer. */
void demo_renderer_free (DemoRenderer *renderer);

const char *demo_renderer_get_device_name (const DemoRenderer *renderer);
uint32_t demo_renderer_get_thread (const DemoRenderer *renderer);
float demo_renderer_get_aspect (const DemoRenderer *renderer);

/* Handles the window's events. Returns false once the user has asked to quit. */
bool demo_renderer_poll (DemoRenderer *renderer);

/* Waits until there is a scene to fill in for @frame. Frames count from 1. */
DemoScene *demo_renderer_claim_scene (DemoRenderer *renderer, uint64_t frame);
void demo_renderer_hand_over (DemoRenderer *renderer, uint64_t frame);
