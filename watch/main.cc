#include <string>
#include <vector>

#include "watch/command_line.h"

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  return yoke::watch::Main(args, {.program = {yoke::watch::OwnProgram("yoke-watch")}});
}
