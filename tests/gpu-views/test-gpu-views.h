#pragma once

#include "fnl-test-session.h"
#include "fnl-test-table.h"
#include "fnl-test.h"
#include "gpu-scene.h"

void add_command_tests (void);
void add_memory_tests (void);
void add_pass_tests (void);
