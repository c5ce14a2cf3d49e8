/* The parts of the Unreal reader's test program. */

#pragma once

#include "fnl-test-session.h"
#include "fnl-test.h"

G_BEGIN_DECLS

void add_sample_tests (void);

G_END_DECLS
