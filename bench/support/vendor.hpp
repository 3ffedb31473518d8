// A vendor's library, which is opened when it is first wanted, so that the benchmarks build and run without it.
#pragma once
#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace peer {

class Vendor {
public:
    explicit Vendor(const char* file) : handle_(dlopen(file, RTLD_LAZY)) {}
    explicit operator bool() const { return handle_ != nullptr; }

    template <class... Arguments> [[nodiscard]] auto function(const char* name) const {
        return [name, found = reinterpret_cast<int (*)(Arguments...)>(dlsym(handle_, name))](Arguments... arguments) {
            if (const int status = found(arguments...); status != 0)
                throw std::runtime_error(std::string(name) + " gave " + std::to_string(status));
        };
    }

    // Of a function that takes exactly these types.
    template <class... Arguments> void call(const char* name, Arguments... arguments) const {
        function<Arguments...>(name)(arguments...);
    }

private:
    void* handle_;
};

}  // namespace peer
