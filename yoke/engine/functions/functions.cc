// Lets a program learn which functions a universe has, and what each takes.

#include <algorithm>
#include <vector>

#include "yoke/api/flag.pb.h"
#include "yoke/api/functions/functions.pb.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

using google::protobuf::Descriptor;

void Describe(const Descriptor& type, std::vector<const Descriptor*>& open,
              google::protobuf::RepeatedPtrField<api::RequestField>& fields) {
  if (type.file()->package() == "google.protobuf" || std::ranges::count(open, &type) > 0) return;
  open.push_back(&type);
  for (int i = 0; i < type.field_count(); ++i) {
    const google::protobuf::FieldDescriptor& field = *type.field(i);
    api::RequestField& entry = *fields.Add();
    entry.set_name(field.name());
    entry.set_type(field.is_map()                    ? "map"
                   : field.message_type() == nullptr ? field.type_name()
                                                     : field.message_type()->full_name());
    entry.set_repeated(field.is_repeated());
    *entry.mutable_choices() = field.options().GetExtension(api::flag).choices();
    if (field.message_type() != nullptr)
      Describe(*field.message_type(), open, *entry.mutable_fields());
  }
  open.pop_back();
}

absl::StatusOr<api::FunctionList> ListFunctions(Call&, const api::Empty&) {
  static constexpr std::string_view kAccess[] = {"anyone", "account", "administrator"};
  api::FunctionList list;
  for (const Domain& domain : Registered<Domain>::All()) {
    for (const Function& function : domain.functions) {
      api::FunctionEntry& entry = *list.add_functions();
      entry.set_id(function.id);
      entry.set_access(kAccess[static_cast<int>(function.rules.access)]);
      entry.set_writes(function.rules.effect != Effect::kReads);
      std::vector<const Descriptor*> open;
      Describe(*function.request->GetDescriptor(), open, *entry.mutable_fields());
    }
  }
  std::ranges::sort(*list.mutable_functions(), {}, &api::FunctionEntry::id);
  return list;
}

const Registered<Domain> kDomain({
    .name = "functions",
    .functions = {{"functions.list", {Access::kAccount, Effect::kReads}, &ListFunctions}},
});

}  // namespace
}  // namespace yoke
