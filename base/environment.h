// What this process knows about where it runs.

#ifndef YOKE_BASE_ENVIRONMENT_H_
#define YOKE_BASE_ENVIRONMENT_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace yoke {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment CurrentEnvironment();

// Empty when unset.
std::string GetEnv(const char* name);
std::string_view GetEnv(const Environment& environment, std::string_view name);

// $HOME, else the account's home.
std::string HomeDirectory();
std::string UserName();
std::string HostName();
bool RunningAsRoot();

// The first executable file called `name` in the absolute folders of `search_path`, or empty.
std::string FindExecutable(std::string_view name, std::string_view search_path);

// The path of another of Yoke's programs, which are installed side by side.
std::string SiblingProgram(std::string_view name);

}  // namespace yoke

#endif  // YOKE_BASE_ENVIRONMENT_H_
