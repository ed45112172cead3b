// Both command lines, which differ only in YOKE_PROGRAM.

#include <string>
#include <vector>

#include "yoke/cli/program.h"

int main(int argc, char** argv) {
  return yoke::RunProgram(YOKE_PROGRAM, std::vector<std::string>(argv + 1, argv + argc));
}
