/* The program: its command line, its windows, and the actions that belong to none of them. */

#pragma once

#include <adwaita.h>

#define FNL_TYPE_APPLICATION (fnl_application_get_type ())
G_DECLARE_FINAL_TYPE (FnlApplication, fnl_application, FNL, APPLICATION, AdwApplication)

FnlApplication *fnl_application_new (void);
