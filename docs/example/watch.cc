// Links only watch/: a program of your own with the watcher's command line.

#include <string>
#include <vector>

#include "watch/command_line.h"

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  return yoke::watch::Main(args, {.program = {argv[0]}});
}
