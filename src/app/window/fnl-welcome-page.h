/* The page that a window shows while it has no trace, with the recent files. */

#pragma once

#include <adwaita.h>

#define FNL_TYPE_WELCOME_PAGE (fnl_welcome_page_get_type ())
G_DECLARE_FINAL_TYPE (FnlWelcomePage, fnl_welcome_page, FNL, WELCOME_PAGE, AdwBin)
