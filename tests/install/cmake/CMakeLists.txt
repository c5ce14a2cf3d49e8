# A game's own project, not a part of Fenceline's build: see build-aux/check-install.
cmake_minimum_required(VERSION 3.18)
project(game LANGUAGES C)

if(FENCELINE_URL)
  include(FetchContent)
  FetchContent_Declare(fenceline GIT_REPOSITORY ${FENCELINE_URL} GIT_TAG main SOURCE_SUBDIR src/trace)
  FetchContent_MakeAvailable(fenceline)
elseif(FENCELINE_FOLDER)
  add_subdirectory(${FENCELINE_FOLDER}/src/trace fenceline)
else()
  find_package(fenceline-trace 0.1 REQUIRED)
endif()

add_executable(c-game ../game.c)
target_link_libraries(c-game fenceline::trace-static)

if(NOT ONLY_C)
  enable_language(CXX)
  add_executable(fiber-game fiber-game.cpp)
  target_link_libraries(fiber-game fenceline::trace vulkan)
endif()
