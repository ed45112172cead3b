#include <cstdint>

#include "yoke/api/refusal.h"
#include "yoke/server/function_call.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  for (const yoke::CallForm form : {yoke::CallForm::kJson, yoke::CallForm::kBinary}) {
    const auto call = yoke::DecodeCall(form, body);
    call.ok() ? yoke::EncodeResult(form, *call->request) : yoke::EncodeRefusal(form, call.status());
  }
  if (yoke::ParseRefusal(body).ok()) __builtin_trap();
  return 0;
}
