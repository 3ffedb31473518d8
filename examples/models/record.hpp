// A file of results that an option may ask for.
#pragma once
#include <fstream>
#include <string>
#include <system_error>

namespace models {

/// Writes nothing if it has no name.
class Record {
public:
    explicit Record(std::string path) : path_(std::move(path)) {
        if (is_wanted()) file_.open(path_, std::ios::binary);
        write({});
    }

    [[nodiscard]] bool is_wanted() const { return !path_.empty(); }

    void write(std::string_view bytes) {
        if (is_wanted() && !(file_ << bytes << std::flush))
            throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
    }

private:
    std::string path_;
    std::ofstream file_;
};

}  // namespace models
