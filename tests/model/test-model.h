#pragma once

#include "fnl-test.h"

void add_nesting_tests (void);
void add_packing_tests (void);
void add_parts_tests (void);
void add_row_tests (void);
