// Writing files so that none is ever seen half written.
#pragma once
#include <cubex/ir/paths.hpp>
#include <filesystem>
#include <optional>
#include <string>

namespace cubex::detail::gen {

std::optional<std::string> read_file(const std::filesystem::path& path);

// A new folder in which files are made, to be moved out once all are whole. What is left goes with it.
class Staging {
public:
    // It must be on the same file system as the files that it will replace.
    explicit Staging(const std::filesystem::path& parent);
    Staging(const Staging&) = delete;
    ~Staging();

    [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / path_of(name); }
    void write(const std::string& name, const std::string& contents) const;
    // Leaves `destination` and its time alone if it would not change.
    void publish(const std::string& name, const std::filesystem::path& destination) const;

private:
    std::filesystem::path folder_;
};

}  // namespace cubex::detail::gen
