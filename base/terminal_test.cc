#include "base/terminal.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(Terminal, AlignsByCharactersAndKeepsCellsText) {
  Terminal out;
  out.Table({"A", "B"}, {{"éé", "x\x1b\ny"}, {"1", ""}});
  EXPECT_EQ(out.text(), "A   B\néé  x� y\n1\n");
}

TEST(Terminal, FormatsSizes) {
  EXPECT_EQ(FormatBytes(999), "999 B");
  EXPECT_EQ(FormatBytes(3'400'000), "3.4 MB");
}

}  // namespace
}  // namespace yoke
