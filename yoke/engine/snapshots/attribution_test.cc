#include "yoke/engine/snapshots/attribution.h"

#include "gtest/gtest.h"

namespace yoke {
namespace {

bool Writes(std::string_view command) {
  TurnAuthorship authorship;
  authorship.AddCommand(command, "/shop");
  return authorship.Wrote("src/a.py");
}

TEST(AttributionTest, ACommandWritesItsTargets) {
  for (const char* command :
       {"echo x > src/a.py", "echo x>>./src/a.py", "cat <<EOF >'/shop/src/a.py'\nx\nEOF",
        "cd src && sed -i s/a/b/ a.py", "make | tee -a src/a.py", "rm -rf src/",
        "git mv src/a.py b", "cp b src/a.py", "/bin/touch x src/a.py"}) {
    EXPECT_TRUE(Writes(command)) << command;
  }
}

TEST(AttributionTest, ReadingIsNotWriting) {
  for (const char* command :
       {"", "cat src/a.py", "sed -n 1p src/a.py", "grep -i x src/a.py > out", "cp src/a.py b",
        "tee out < src/a.py", "rm b; python src/a.py", "echo > other/a.py", "echo > /src/a.py",
        "echo > src/a.pyc", "git add src/a.py", "rm /", ">"}) {
    EXPECT_FALSE(Writes(command)) << command;
  }
}

}  // namespace
}  // namespace yoke
