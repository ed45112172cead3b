#include "base/secrets/secrets.h"

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/environment.h"
#include "base/json.h"
#include "base/testing.h"

namespace yoke {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// Made-up keys are put together here, so that no scanner takes this file for a leak.
std::string Noise(size_t size) {
  std::string noise;
  while (noise.size() < size) noise += "q7Zr2Xw9Lk4B";
  return noise.substr(0, size);
}

std::vector<std::string> Keys() {
  return {"sk-ant-api03-" + Noise(80),
          "sk-proj-" + Noise(48),
          "ghp_" + Noise(36),
          "github_pat_" + Noise(60),
          "glpat-" + Noise(20),
          std::string("AKIA") + "Q7ZR2XW9LK4BQ7ZR",
          "AIza" + Noise(35),
          "xoxb-12-" + Noise(24),
          "sk_live_" + Noise(24),
          "npm_" + Noise(36),
          "hf_" + Noise(34),
          absl::StrCat("eyJ", Noise(12), ".eyJ", Noise(20), ".", Noise(20))};
}

TEST(MaskSecrets, FindsEachShapeAfterEachKindOfBreak) {
  for (const std::string& key : Keys()) {
    for (const std::string before :
         {"", "key: ", "a\n", R"(a\n)", R"(a\\n)", R"(a\t)", R"(a\u000a)", "a%20", "\x1b[32m"}) {
      const std::string text = before + key + R"(\nnext)";
      const std::vector<SecretSpan> found = FindSecrets(text);
      ASSERT_EQ(found.size(), 1) << text;
      EXPECT_EQ(text.substr(found[0].offset, found[0].size), key);
    }
  }
}

TEST(MaskSecrets, FindsNeighbours) {
  const std::string key = "ghp_" + Noise(36);
  EXPECT_EQ(MaskSecrets(key + "," + key), "[masked github-token],[masked github-token]");
}

TEST(MaskSecrets, KnowsAValueByItsName) {
  EXPECT_EQ(MaskSecrets("DB_PASSWORD=swordfish\r\nA=1"), "DB_PASSWORD=[masked password]\r\nA=1");
  EXPECT_EQ(MaskSecrets(R"("{\"api_key\": \"a1b2c3d4e5\"}")"),
            R"("{\"api_key\": \"[masked credential]\"}")");
  EXPECT_EQ(MaskSecrets("postgres://app:p@ss@db/shop"), "postgres://app:[masked password]@db/shop");
  EXPECT_EQ(MaskSecrets("Authorization: Bearer " + Noise(20)),
            "Authorization: Bearer [masked token]");
  EXPECT_EQ(MaskSecrets("aws_secret_access_key = a/" + Noise(38)),
            "aws_secret_access_key = [masked credential]");
}

TEST(MaskSecrets, MasksAPrivateKeyWholeOrCutShort) {
  const std::string begin = std::string("-----BEGIN RSA PRIVATE") + " KEY-----";
  const std::string body = absl::StrCat(R"(\n  2\t)", Noise(64), R"(\n  3\t)", Noise(64));
  EXPECT_EQ(MaskSecrets("\"" + begin + body + R"(\n-----END RSA PRIVATE KEY-----\n")"),
            R"("[masked private-key]\n")");
  EXPECT_EQ(MaskSecrets("\"" + begin + body + "\""), R"("[masked private-key]")");
}

TEST(MaskSecrets, LeavesCodeAndProse) {
  for (const char* text :
       {"token = self.tokens2", "password: string", R"({"token":123456789e5})",
        "PASSWORD=$FROM_ENV", "task-runner-with-a-long-name-2", "sk-learn-compatible-estimators",
        "https://host:8080/a@b", "postgres://app:${PASSWORD}@db", "API_KEY=your_key_here1",
        "the bearer responsibilities"}) {
    EXPECT_EQ(MaskSecrets(text), text);
  }
}

TEST(MaskSecrets, KeepsWhatResumingNeeds) {
  const std::string opaque = absl::StrCat(Noise(40), "-sk-", Noise(40), "_ghp_", Noise(40), "==");
  const std::string kept =
      absl::StrCat(R"({"signature":")", opaque, R"(","encrypted_content":")", opaque,
                   R"(","commit":"9fceb02d0ae598e95dc970b74767f19372d61af8","data":")");
  EXPECT_EQ(MaskSecrets(absl::StrCat(kept, "sk-", Noise(80), "\"}")), kept + "[masked api-key]\"}");
}

TEST(MaskSecrets, RealSessionsStayJsonAndKeepTheirSignatures) {
  const std::string shared = GetEnv("YOKE_SHARED");
  if (shared.empty()) GTEST_SKIP() << "YOKE_SHARED is not set";
  int signatures = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared + "/sessions")) {
    if (entry.path().extension() != ".jsonl") continue;
    const std::string file = *ReadFile(entry.path());
    for (const std::string_view line : absl::StrSplit(file, '\n')) {
      const std::string masked = MaskSecrets(line);
      if (masked != line) EXPECT_EQ(Json::accept(masked), Json::accept(line)) << entry.path();
      for (const std::string_view key : {R"("signature":")", R"("encrypted_content":")"}) {
        const size_t at = line.find(key);
        if (at == line.npos) continue;
        ++signatures;
        EXPECT_THAT(masked, HasSubstr(line.substr(at, line.find('"', at + key.size()) + 1 - at)));
      }
    }
  }
  EXPECT_GT(signatures, 0);
}

TEST(WhyFileLooksSecret, GoesByNameOrContent) {
  for (const char* path : {".env", "api/.ENV.local", "prod.env", "id_ed25519", "tls/site.key"}) {
    EXPECT_THAT(WhyFileLooksSecret(path, "x"), HasSubstr("name")) << path;
  }
  for (const char* path : {".env.example", "id_rsa.pub", "secrets.h", "environment.py"}) {
    EXPECT_EQ(WhyFileLooksSecret(path, "x"), "") << path;
  }
  const std::string why = WhyFileLooksSecret("notes.md", "a\nghp_" + Noise(36));
  EXPECT_THAT(why, HasSubstr("line 2"));
  EXPECT_THAT(why, Not(HasSubstr(Noise(8))));
}

}  // namespace
}  // namespace yoke
