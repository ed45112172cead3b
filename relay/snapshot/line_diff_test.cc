#include "relay/snapshot/line_diff.h"

#include <fcntl.h>

#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "relay/snapshot/testing.h"

namespace yoke {
namespace {

constexpr FileVersion kFile{kFileMode};

std::string RandomText(std::mt19937& random) {
  std::string text;
  for (size_t n = random() % 40; n > 0; --n) absl::StrAppend(&text, random() % 4, "\n");
  return random() % 3 == 0 ? text + "end" : text;
}

size_t LongestCommon(std::span<const std::string_view> a, std::span<const std::string_view> b) {
  std::vector<size_t> row(b.size() + 1);
  for (const std::string_view line : a) {
    const std::vector<size_t> above = row;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = line == b[j] ? above[j] + 1 : std::max(above[j + 1], row[j]);
    }
  }
  return row.back();
}

TEST(LineDiffTest, PatchesAreShortestAndGitAppliesThem) {
  UseScratchHome();
  const std::string directory = NewTestDirectory();
  std::mt19937 random(1);
  std::string patches;
  std::vector<std::pair<std::string, std::string>> expected;
  for (int i = 0; i < 200; ++i) {
    const std::string before = RandomText(random);
    std::string after = i % 2 == 0 ? RandomText(random) : before;
    after.insert(random() % (after.size() + 1), "new\n").insert(0, i % 3, '\n');
    const std::string name = absl::StrCat(i % 5 == 0 ? "a b" : i % 7 == 0 ? "\"é\n" : "", i);
    ABSL_ASSERT_OK(
        WriteAll(OpenFile(JoinPath(directory, name), O_WRONLY | O_CREAT)->get(), name, before));
    const FilePatch patch = FormatPatch({name, kFile, kFile}, before, after);
    EXPECT_EQ(SplitLines(after).size() - patch.added_lines,
              LongestCommon(SplitLines(before), SplitLines(after)));
    patches += patch.text;
    expected.emplace_back(name, after);
  }
  ABSL_ASSERT_OK(RunForOutput({{"git", "apply"}, directory}, {.input = patches}));
  for (const auto& [name, text] : expected) EXPECT_EQ(*ReadFile(JoinPath(directory, name)), text);
}

TEST(LineDiffTest, ShowsCreationsModesAndBinaryFilesAsGitDoes) {
  EXPECT_EQ(
      FormatPatch({"f", {}, kFile}, "", "a\n").text,
      "diff --git a/f b/f\nnew file mode 100644\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n");
  EXPECT_EQ(FormatPatch({"f", kFile, {kExecutableMode}}, "a", "a").text,
            "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n");
  EXPECT_EQ(
      FormatPatch({"f", kFile, {}}, std::string(1, '\0'), "").text,
      "diff --git a/f b/f\ndeleted file mode 100644\nBinary files a/f and /dev/null differ\n");
}

TEST(LineDiffTest, GivesUpOnAShuffledFile) {
  std::string before, after;
  for (int i = 0; i < 50'000; ++i) {
    absl::StrAppend(&before, i, "\n");
    absl::StrAppend(&after, 49'999 - i, "\n");
  }
  EXPECT_EQ(FormatPatch({"f", kFile, kFile}, before, after).added_lines, 50'000);
}

}  // namespace
}  // namespace yoke
