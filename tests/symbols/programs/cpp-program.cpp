/* Traps below the kinds of functions that C++ has. With an argument it works until it is ended. */

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "trap.h"

static volatile int sink = 1;

namespace core
{
template <typename T>
NOT_INLINED T
Clamp (T value)
{
  TRAP ();

  return value + sink;
}
}

namespace
{
struct Grid
{
  __attribute__ ((always_inline)) int
  Cost (int cell) const
  {
    return core::Clamp<int> (cell) + sink;
  }
};
}

namespace nav
{
INLINED int
Search (int goal)
{
  return Grid ().Cost (goal) + sink;
}

/* The compiler copies this for its constant argument, and moves the throw to a cold part. */
static NOT_INLINED int
Rebuild (int goal, int factor)
{
  if (goal < 0)
    throw std::runtime_error ("no goal");

  return Search (goal) * factor;
}
}

struct AI
{
  NOT_INLINED std::string Update (float seconds, const std::vector<int> &goals);

  __attribute__ ((always_inline)) int
  Plan (int goal) const
  {
    return nav::Rebuild (goal, 3) + sink;
  }
};

std::string
AI::Update (float seconds, const std::vector<int> &goals)
{
  std::for_each (goals.begin (), goals.end (), [this] (int goal) { sink = Plan (goal); });

  return std::to_string (seconds);
}

static NOT_INLINED void
Churn ()
{
  std::map<std::string, std::vector<int>> groups;

  for (unsigned i = 0; i < 2000; i++)
    groups[std::to_string (i * 7919 % 101 * 0.5)].push_back (i * 31 % 977);
  for (auto &group : groups)
    std::sort (group.second.begin (), group.second.end ());

  sink = groups.size ();
}

int
main (int argc, char **)
{
  if (argc > 1)
    for (;;)
      Churn ();

  return AI ().Update (argc, { argc }).empty ();
}
