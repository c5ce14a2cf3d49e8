# The trace library for a game that adds this folder with FetchContent or add_subdirectory().
# It is linked statically, and nothing is installed. Fenceline itself is built with Meson.

cmake_minimum_required(VERSION 3.18...3.31)
project(fenceline-trace LANGUAGES C)

find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS api/*.c sender/*.c system/*.c wire/*.c)
add_library(fenceline-trace STATIC ${sources})
add_library(fenceline::trace ALIAS fenceline-trace)
add_library(fenceline::trace-static ALIAS fenceline-trace)

# The library exports nothing, so that each plug-in can have a copy to itself. Link-time
# optimization could inline it, and keep the address of a thread-local across a switch of fibers.
set_target_properties(fenceline-trace PROPERTIES
  C_STANDARD 11
  C_EXTENSIONS ON
  C_VISIBILITY_PRESET hidden
  INTERPROCEDURAL_OPTIMIZATION OFF
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD OFF)

# A game's debug build should not slow the library down, nor its warnings or its
# FNL_TRACE_DISABLE stop the library from building.
target_compile_options(fenceline-trace PRIVATE -O2 -fno-lto -w -UFNL_TRACE_DISABLE)
target_compile_definitions(fenceline-trace PRIVATE _GNU_SOURCE)
target_include_directories(fenceline-trace PRIVATE . wire)
target_include_directories(fenceline-trace SYSTEM PUBLIC include)
target_link_libraries(fenceline-trace PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
