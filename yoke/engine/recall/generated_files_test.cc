#include "yoke/engine/recall/generated_files.h"

#include "gtest/gtest.h"

namespace yoke {
namespace {

TEST(IsLockOrGeneratedFile, KnowsLockfilesAndOutput) {
  for (const char* path :
       {"Cargo.lock", "web/package-lock.json", "pnpm-lock.yaml", "go.sum", ".terraform.lock.hcl",
        "dist/app.js", "target/debug/a", "a/node_modules/b/c.js", "api/shop.pb.go", "shop_pb2.py",
        "src/__generated__/q.ts", "routeTree.gen.ts", "app.min.js", "Package.resolved"}) {
    EXPECT_TRUE(IsLockOrGeneratedFile(path)) << path;
  }
}

TEST(IsLockOrGeneratedFile, LeavesSource) {
  for (const char* path : {"src/lock.rs", "clock.json", "package.json", "src/build/plan.go",
                           "build.rs", "generated_files.cc", "distance/a.py", "go.mod"}) {
    EXPECT_FALSE(IsLockOrGeneratedFile(path)) << path;
  }
}

}  // namespace
}  // namespace yoke
