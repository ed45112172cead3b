#include "base/repository.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(Repository, EverySpellingOfARemoteIsTheSame) {
  for (const char* url :
       {"git@example.com:Acme/Shop.git", "https://me:s@cret@Example.com/acme/shop/",
        "ssh://git@example.com:2222/acme/shop.git/", "example.com:/acme/shop",
        "https://example.com/acme/shop.git?token=secret"}) {
    EXPECT_EQ(NormalizeRemote(url), "example.com/acme/shop") << url;
  }
}

TEST(Repository, APathOrALeakedPasswordIsNoIdentity) {
  for (const char* url :
       {"", "/srv/shop.git", "../a:b", "file:///srv/shop", "https://me:a/b@host/x"}) {
    EXPECT_EQ(NormalizeRemote(url), "") << url;
  }
}

}  // namespace
}  // namespace yoke
