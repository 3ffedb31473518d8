#include "support/system.hpp"

#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

std::filesystem::path test::make_temporary_folder() {
    for (std::random_device random;;) {
        auto folder = std::filesystem::temp_directory_path() / path_of("cubex é 核 " + std::to_string(random()));
        if (create_directory(folder)) return folder;
    }
}

std::string test::captured(std::FILE* stream, const std::function<void()>& body) {
    struct Diversion {
        explicit Diversion(std::FILE* diverted) : stream(diverted) {
            std::fflush(stream);
            dup2(fileno(file), fileno(stream));
        }
        ~Diversion() {
            dup2(saved, fileno(stream));
            close(saved);
            std::fclose(file);
        }

        std::FILE* stream;
        std::FILE* file = std::tmpfile();
        int saved = dup(fileno(stream));
    } const diversion(stream);

    body();
    std::fflush(stream);
    std::fseek(diversion.file, 0, SEEK_SET);
    std::string text;
    for (int letter = 0; (letter = std::fgetc(diversion.file)) != EOF;) text += static_cast<char>(letter);
    return text;
}
