// Writing a file so that a crash leaves either all of the old one or all of the new.
#pragma once
#include <fcntl.h>
#include <unistd.h>

#include "models/files.hpp"

namespace models {

inline void flush_to_disk(const Path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY);
    const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
    close(descriptor);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

/// `write(stream)` gives the new contents.
template <class Write> void replace_file(const Path& path, const Write& write) {
    const Path partial = path.string() + ".partial";
    std::ofstream file(partial, std::ios::binary);
    write(file);
    file.close();
    if (!file) {
        const int error = errno;
        unlink(partial.c_str());
        throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
    }
    flush_to_disk(partial);
    std::filesystem::rename(partial, path);
    flush_to_disk(std::filesystem::absolute(path).parent_path());
}

}  // namespace models
