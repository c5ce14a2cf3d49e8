/* The extension of .fnl for stack samples, and for sampled threads' waits and time on a core. */

#pragma once

#include "fnl-native-extension.h"

extern const FnlNativeExtension fnl_native_samples;

void fnl_native_write_samples (FnlNativeWriter *self);
