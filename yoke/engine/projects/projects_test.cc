#include "yoke/engine/projects/projects.h"

#include "yoke/engine/testing.h"

namespace yoke {
namespace {

class Projects : public EngineTest {
 protected:
  absl::StatusOr<api::Project> Register(const Caller& caller, std::string_view request) {
    return Ask<api::Project>(caller, "projects.register",
                             Text<api::RegisterProjectRequest>(request));
  }
};
YOKE_ON_BOTH_STORES(Projects);

TEST_P(Projects, ClonesShareAProjectAndForksDoNot) {
  const std::string id = Register(ann_, "name: 'shop' root_commit: 'c1'")->id();
  EXPECT_EQ(Register(ann_, "name: 'x' remote: 'h/shop' root_commit: 'c1'")->id(), id);
  EXPECT_EQ(Register(bob_, "name: 'shallow' remote: 'h/shop'")->id(), id);
  EXPECT_EQ(Register(bob_, "name: 'shop' remote: 'h/fork' root_commit: 'c1'")->prefix(), "SHOP2");
}

TEST_P(Projects, OnlyMembersSeeOne) {
  const std::string id = JoinProject(ann_, "ABC");
  const auto request = Text<api::GetProjectRequest>("project: ' abc '");
  EXPECT_EQ(Ask<api::Project>(ann_, "projects.get", request)->id(), id);
  EXPECT_THAT(Ask<api::Project>(bob_, "projects.get", request), IsRefused("project_not_found"));
  EXPECT_NE(Register(bob_, "name: 'x' known_id: '" + id + "'")->id(), id);
}

TEST_P(Projects, APrefixIsCheckedAndNeverSilentlyChanged) {
  JoinProject(ann_, "ABC");
  EXPECT_THAT(Register(ann_, "prefix: '1-x'"), IsRefused("prefix_invalid"));
  EXPECT_THAT(Register(ann_, "prefix: 'abc'"), IsRefused("prefix_taken"));
  EXPECT_THAT(Register(ann_, "prefix: 'NEW' remote: 'example.com/ABC'"),
              IsRefused("prefix_conflict"));
}

}  // namespace
}  // namespace yoke
