#pragma once

#include "fnl-test.h"

void add_boxes_tests (void);
void add_paint_tests (void);
void add_render_tests (void);
void add_sample_chart_tests (void);
void add_state_tests (void);
