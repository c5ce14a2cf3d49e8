/* Reads the hardware sensors of a CapFrameX capture, which become counters. It also reads the
 * arrays of numbers in which CapFrameX saves both sensors and frames. */

#pragma once

#include "syntax/fnl-json-capture.h"

typedef struct _FnlCapframexSensors FnlCapframexSensors;

FnlCapframexSensors *fnl_capframex_sensors_new (FnlCapture *capture);
void fnl_capframex_sensors_free (FnlCapframexSensors *self);

/* Reads the "SensorData" or "SensorData2" of a run that starts at @run_start, in milliseconds. */
void fnl_capframex_sensors_read (FnlCapframexSensors *self, FnlJsonValue object, double run_start);
void fnl_capframex_sensors_write (const FnlCapframexSensors *self);

/* The items (double) of @array, which belongs to @key. Booleans are 0 and 1; null and what is not
 * finite are NAN. Any other item fails the load. */
GArray *fnl_capframex_read_numbers (FnlCapture *capture, FnlSlice key, FnlJsonValue array);

/* Adds the problem for a wrapped value at @index of the array called @name. */
void fnl_capframex_report_wrapped (FnlBuilder *builder, const char *name, guint index);
