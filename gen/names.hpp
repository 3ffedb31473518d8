// The user's words that become C++. Each check throws UserError.
#pragma once
#include <string>

namespace cubex::detail::gen {

// `what` says whose name it is.
void check_name(const std::string& name, const char* what);
void check_namespace_name(const std::string& name);
void check_host_type(const std::string& name, const std::string& header);

}  // namespace cubex::detail::gen
