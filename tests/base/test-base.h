#pragma once

#include "fnl-test.h"

void add_containers_tests (void);
void add_output_tests (void);
void add_packed_array_tests (void);
void add_text_tests (void);
