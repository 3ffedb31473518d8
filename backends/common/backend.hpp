// All that a back end implements. Arguments arrive checked, and every function may be called from any thread.
#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cubex/ir/features.hpp>
#include <cubex/runtime/launch.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/memory/ledger.hpp"
#include "common/objection.hpp"

namespace cubex::detail {

class Keep;
class OpenDevice;

using Triple = std::array<u32, 3>;

// Memory, or anything else of the driver's that must outlive its work. It is destroyed only once that has ended.
class Allocation {
public:
    Allocation() = default;
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    virtual ~Allocation() = default;

    u64 address = 0;
    std::byte* host = nullptr;     // if the host can reach it
    u64 bytes = 0;                 // set by the common code
    OpenDevice* device = nullptr;  // likewise
    mutable Ledger ledger;
};

inline u64 address_of(Region region) { return region.allocation->address + region.offset; }
inline std::byte* on_host(Region region) { return region.allocation->host + region.offset; }
// At most `bytes` of it, from its byte `first` on.
inline Region part(Region whole, u64 first, u64 bytes) {
    return {whole.allocation, whole.offset + first, std::min(bytes, whole.bytes - first)};
}

// An image that the driver has loaded.
class Program {
public:
    Program() = default;
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    virtual ~Program() = default;

    // Writes a field whose source is Source::tensor_map.
    virtual void map_tensor(const Argument& /*tensor*/, Box /*box*/, std::byte* /*place*/) const {}

    u32 max_cube_units = ~0U;  // for a kernel that cannot have the device's largest cube
    u64 constants = 0;         // where it has put the image's constants
};

// Addresses that a command may read, or read and write.
struct Touch {
    u64 first;
    u64 end;
    bool writes;
};

// One grid within the device's limits.
struct Dispatch {
    const Program& program;
    const char* name;
    Triple count;
    Triple dim;
    std::span<const std::byte> block;
    u32 shared_bytes = 0;                 // of each cube
    std::span<const Touch> touches = {};  // given only to the queue of a graph
};

// Work happens in the order of the calls, and sees the writes of all earlier work. No region is empty.
class Commands {
public:
    Commands() = default;
    Commands(const Commands&) = delete;
    Commands& operator=(const Commands&) = delete;
    virtual ~Commands() = default;

    virtual void dispatch(const Dispatch& work) = 0;
    virtual void copy(Region source, Region destination) = 0;
    // Sets whole, aligned words.
    virtual void fill(Region destination, u32 word) = 0;
    // The next command may run beside the one before it, and beside all that that one may run beside.
    virtual void overlap_next() {}
};

// Gives a graph's commands, as often as it is called.
using Issue = std::function<void(Commands&)>;

// The end of the work that a queue held at some time. It may outlive the queue.
class Mark {
public:
    Mark() = default;
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    virtual ~Mark() = default;

    // Starts nothing. Work that a fault has ended has passed.
    [[nodiscard]] virtual bool passed() noexcept = 0;
    // The host then sees that work's writes to pinned memory.
    virtual void wait() = 0;
    // Both are timed, and have been waited for.
    [[nodiscard]] virtual double seconds_since(Mark& start) = 0;
};
using SharedMark = std::shared_ptr<Mark>;

// Its destructor waits for its work, unless the work is someone else's to run.
class Queue : public Commands {
public:
    virtual SharedMark mark(bool timed) = 0;
    // Has later work wait for a mark of this device.
    virtual void wait(Mark& mark) = 0;
    virtual void finish() = 0;
    // Starts any work that is held back.
    virtual void flush() {}
    // Takes what Context::record made of these commands. One recording is replayed by one thread at a time.
    virtual void replay(const Allocation& /*recording*/, const Issue& /*commands*/) {}
    // Not null while commands are only recorded, to run at times that cubex cannot see. Of the functions above, only an
    // untimed `mark` is then called.
    virtual Keep* keep() { return nullptr; }
};

enum class Placement : u8 { device, pinned };

// The driver's state for one device. It outlives all that it makes.
class Context {
public:
    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default;

    virtual std::shared_ptr<Queue> make_queue() = 0;
    // Memory that any queue may use at once, aligned to at least 16 bytes, or null if there is no room. `bytes` is not
    // 0.
    virtual std::unique_ptr<Allocation> allocate(u64 bytes, Placement placement) = 0;
    // The caller's own memory. Only back ends whose memory is named by pointers have this.
    virtual std::unique_ptr<Allocation> adopt(const void* /*first*/, u64 /*bytes*/) { return nullptr; }
    // Of Placement::device: what is taken from the driver, if that is more than the allocations that are alive.
    virtual u64 reserved_bytes() { return 0; }
    virtual void trim() {}

    // `code` is the image's, unpacked. It lasts only for the call. If the variant sizes shared memory at
    // launch, so does `image`, whose `shared_bytes` is then the most that a dispatch will ask for.
    virtual std::unique_ptr<Program> load(const Variant& variant, const Image& image, const Code& code, Triple dim) = 0;
    // The commands that `issue` gives, ready to replay. Null if giving them again would be as fast.
    virtual std::unique_ptr<Allocation> record(const Issue& /*issue*/) { return nullptr; }
};

// What decides whether a variant fits, beyond the public properties.
struct Capabilities {
    u32 architecture = 0;           // as in Platform
    u32 features = 0;               // a set of Feature
    u32 plane_sizes = 0;            // the powers of two that a variant may ask for, as a set
    bool program_per_cube = false;  // whether a program serves only one CubeDim and one size of shared memory
    bool checks_memory = false;     // whether it must see where each buffer really ends, and fill each new one
    bool works_at_exit = true;      // whether its driver can still be called once the process has begun to exit
    u32 driver_version = ~0U;       // as Platform::toolkit
};

// What a Device tells of itself.
struct Description {
    std::string id;  // set by the common code
    std::string name;
    DeviceProperties properties;

    friend bool operator==(const Description&, const Description&) = default;
};

// A device as its driver lists it. It holds no context.
class Adapter : public Description {
public:
    Adapter() = default;
    Adapter(const Adapter&) = delete;
    Adapter& operator=(const Adapter&) = delete;
    virtual ~Adapter() = default;

    virtual std::unique_ptr<Context> open() = 0;

    // These four are asked only about code for its own back end.
    [[nodiscard]] virtual bool runs(const Platform& platform) const = 0;
    virtual bool suits_driver(const Platform& /*platform*/, Objection& /*object*/) const { return true; }
    virtual bool suits_planes(const Variant& variant, const Image& /*image*/, Objection& object) const {
        return variant.plane == 0 ||
               (std::has_single_bit(variant.plane) && (variant.plane & capabilities.plane_sizes) != 0) ||
               object({"it is for planes of ", variant.plane, " units, and the device's have ", properties.plane_size});
    }
    // Says why it runs none of a variant's images.
    [[nodiscard]] virtual std::string lack_of_code(const Variant& variant) const = 0;

    // What else a bug report should say of it, by name.
    using Details = std::vector<std::pair<const char*, std::string>>;
    [[nodiscard]] virtual Details details() const { return {}; }

    // For messages: its id, and its name in brackets.
    [[nodiscard]] std::string label() const { return id + " (" + name + ")"; }
    // For a message that `user` cannot take this device's memory.
    [[nodiscard]] std::string as_other_than(const Adapter& user) const {
        return "another device, " + label() +
               (id == user.id ? ", perhaps of another copy of cubex in this process" : "");
    }
    [[nodiscard]] bool is_host() const;

    Backend backend{};
    u32 index = 0;  // set by the common code
    Capabilities capabilities;
};

struct Listing {
    std::vector<std::unique_ptr<Adapter>> adapters;  // the best first
    std::string problem;                             // why there are none, or why some were passed over
};

// What each folder of a back end defines, as `about`, even where the build leaves it out.
struct AboutBackend {
    const char* name;
    const char* any_device;  // for messages, as in "this call needs a CUDA device"
    const char* remedy;      // for a user whose device it does not list

    // Loads its driver. It is called once, unless it throws for a setting that makes no sense.
    Listing (*list)();

    bool is_host;       // whether its memory is the host's, and its queues can copy any of that
    bool only_by_name;  // whether Device::best() and Device::all() pass over it

    // DLPack's device types: for its own memory and its pinned memory, or 0, and a bit for each other that it can
    // reach.
    struct {
        u8 own;
        u8 pinned;
        u32 others;
    } dlpack;
};

#define CUBEX_DECLARE(name)          \
    namespace name {                 \
    extern const AboutBackend about; \
    }
CUBEX_DETAIL_BACKENDS(CUBEX_DECLARE)
#undef CUBEX_DECLARE

#define CUBEX_ADDRESS(name) &name::about,
inline constexpr const AboutBackend* all_backends[] = {CUBEX_DETAIL_BACKENDS(CUBEX_ADDRESS)};
#undef CUBEX_ADDRESS

inline const AboutBackend& about(Backend backend) { return *all_backends[static_cast<std::size_t>(backend)]; }

inline bool Adapter::is_host() const { return about(backend).is_host; }

}  // namespace cubex::detail
