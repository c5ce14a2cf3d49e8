#pragma once

void add_tracy_sample_tests (void);
