// The user's words that become C++. Each check throws UserError.
#pragma once
#include <cubex/ir/exports.hpp>
#include <string>

namespace cubex::detail::gen {

// `what` says whose name it is.
void check_name(const std::string& name, const char* what);
void check_namespace_name(const std::string& name);
void check_host_type(const HostType& named);

}  // namespace cubex::detail::gen
