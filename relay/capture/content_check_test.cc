#include "relay/capture/content_check.h"

#include <algorithm>
#include <random>
#include <string>

#include "gtest/gtest.h"

namespace yoke {
namespace {

std::string CheckOf(const std::string& bytes) {
  ContentChecker checker;
  checker.Add(bytes);
  return checker.check().SerializeAsString();
}

TEST(ContentChecker, ResumesAnywhereAndNoticesAnyChangedByte) {
  std::mt19937 random(1);
  std::string bytes(50'000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  for (int round = 0; round < 100; ++round) {
    capture::ContentCheck check;
    while (check.offset() < bytes.size()) {
      const size_t known = std::min<size_t>(check.offset(), ContentChecker::kBlock);
      ContentChecker checker(check, bytes.substr(check.offset() - known, known));
      checker.Add(bytes.substr(check.offset(), random() % 10'000));
      check = checker.check();
    }
    ASSERT_EQ(check.SerializeAsString(), CheckOf(bytes));
    bytes[random() % bytes.size()] ^= 1;
    ASSERT_NE(check.SerializeAsString(), CheckOf(bytes));
  }
}

}  // namespace
}  // namespace yoke
