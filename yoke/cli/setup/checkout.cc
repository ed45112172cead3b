#include "yoke/cli/setup/checkout.h"

#include "base/repository.h"

namespace yoke {

absl::StatusOr<api::Project> ConnectCheckout(Context& context, const Checkout& checkout,
                                             std::string_view prefix) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const RepositoryIdentity identity = IdentifyRepository(checkout.root);
  api::RegisterProjectRequest request;
  request.set_name(Basename(identity.remote.empty() ? checkout.main_root : identity.remote));
  request.set_prefix(prefix);
  request.set_remote(identity.remote);
  request.set_root_commit(identity.root_commit);
  if (const RegisteredCheckout* known = config->CheckoutAt(checkout.root)) {
    request.set_known_id(known->project_id);
  }
  ABSL_ASSIGN_OR_RETURN(api::Project project,
                        context.Call<api::Project>("projects.register", request));
  ABSL_RETURN_IF_ERROR(RegisterCheckout({checkout.main_root, project.id(), config->active}));
  context.Reload();
  return project;
}

}  // namespace yoke
