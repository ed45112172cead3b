// libpq, loaded on first use: it and its dependencies would add 5 ms to every command's start.

#ifndef YOKE_STORE_LIBPQ_H_
#define YOKE_STORE_LIBPQ_H_

#include <dlfcn.h>

#include "libpq-fe.h"

namespace yoke {

struct Libpq {
  static const Libpq& Get() {
    static const Libpq library;
    return library;
  }

  void* handle = dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL);  // Null if it is missing.

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name being declared.
#define YOKE_LIBPQ(name) \
  decltype(&::PQ##name) name = reinterpret_cast<decltype(&::PQ##name)>(dlsym(handle, "PQ" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  YOKE_LIBPQ(clear);
  YOKE_LIBPQ(cmdTuples);
  YOKE_LIBPQ(connectdbParams);
  YOKE_LIBPQ(conninfoFree);
  YOKE_LIBPQ(conninfoParse);
  YOKE_LIBPQ(consumeInput);
  YOKE_LIBPQ(errorMessage);
  YOKE_LIBPQ(exec);
  YOKE_LIBPQ(execPrepared);
  YOKE_LIBPQ(finish);
  YOKE_LIBPQ(freemem);
  YOKE_LIBPQ(ftype);
  YOKE_LIBPQ(getisnull);
  YOKE_LIBPQ(getlength);
  YOKE_LIBPQ(getvalue);
  YOKE_LIBPQ(nfields);
  YOKE_LIBPQ(notifies);
  YOKE_LIBPQ(ntuples);
  YOKE_LIBPQ(prepare);
  YOKE_LIBPQ(resultErrorField);
  YOKE_LIBPQ(resultStatus);
  YOKE_LIBPQ(setNoticeProcessor);
  YOKE_LIBPQ(socket);
  YOKE_LIBPQ(status);
#undef YOKE_LIBPQ
};

}  // namespace yoke

#endif  // YOKE_STORE_LIBPQ_H_
