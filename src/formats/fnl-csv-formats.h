/* The formats that are tables of text. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

extern const FnlFormat fnl_mangohud_format;
extern const FnlFormat fnl_mangohud_summary_format;
extern const FnlFormat fnl_o3de_memory_csv_format;
extern const FnlFormat fnl_presentmon_format;
extern const FnlFormat fnl_unreal_csv_format;

G_END_DECLS
