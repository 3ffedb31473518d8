// What a generated launcher hands to the runtime. Only generated code includes this.
#pragma once
#include <bit>
#include <cstring>
#include <cubex/ir/contract.hpp>
#include <cubex/runtime.hpp>
#include <cubex/runtime/internals.hpp>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

// Two extensions, where a compiler has them. One links a set before the program's own statics are made, which may ask
// for a device. The other spares every launcher the time that <cmath> takes to compile.
#if defined(__GNUC__) || defined(__clang__)
#define CUBEX_DETAIL_LINK_SET(set) \
    [[gnu::constructor(101)]] void link_##set() { link_set(set); }
#define CUBEX_DETAIL_MATH(name) __builtin_##name
#else
#include <cmath>
#define CUBEX_DETAIL_LINK_SET(set) const bool linked_##set = (link_set(set), true);
#define CUBEX_DETAIL_MATH(name) std::name
#endif

namespace cubex::detail {

// One argument of one call, with its type erased. It borrows from the caller.
struct Argument {
    const Allocation* allocation = nullptr;  // null for a scalar, and perhaps for an empty view
    u64 offset = 0;                          // in bytes, from the start of the allocation
    u64 size = 0;                            // in scalars or structs; for a tensor, from its first to its last
    u32 element_bytes = 0;
    u32 rank = 0;  // 0 unless it is a tensor
    const std::size_t* shape = nullptr;
    const std::size_t* strides = nullptr;
    const void* value = nullptr;  // of a scalar
    bool present = true;
    const Argument* items = nullptr;  // of a BufferList, which has no size of its own
    u64 item_count = 0;

    [[nodiscard]] std::span<const Argument> listed() const { return {items, item_count}; }
};

// How one variant takes one argument.
struct Parameter {
    enum class Kind : u8 {
        in,
        in_place,  // an input that may be exactly the memory of an output
        out,
        scalar,
        index,         // a std::size_t that must fit the variant's usize
        signed_index,  // a std::ptrdiff_t that must fit its isize
    };
    const char* name;
    Kind kind;
    u8 width;                 // lanes in a line: must divide the length, or a tensor's last extent and other strides
    u8 alignment;             // in bytes, of the first element
    bool may_repeat = false;  // whether an output's elements may overlap each other, since no plain store reaches it
    bool is_list = false;
};

// One field of the argument block, which is otherwise zero. Numbers are cut to `bytes`.
struct Field {
    Source source;
    u8 bytes;
    u16 parameter;
    u16 index;
    u16 offset;
};

// A kind of device that code was made for. The numbers mean what its back end says.
struct Platform {
    Backend backend;
    const char* name;  // as the generator's --targets has it
    u16 architecture =
        0;               // 80 for sm_80; a CpuLevel; for the simulator, the ExportFlags of targets that lack the kernel
    bool exact = false;  // as in sm_90a: for that architecture alone
    bool portable = false;  // as PTX is: the driver compiles it
    u32 toolkit = 0;        // the version of its compiler, such as 13000 for CUDA 13.0
};

// What a driver loads, or else a function that is linked.
struct Code {
    const char* entry = nullptr;
    std::span<const unsigned char> bytes = {};  // aligned to 16; PTX ends with a zero
    // Unless its size is 0, `bytes` are compressed, and the code is only a part of what they give.
    struct {
        u64 size = 0;
        u64 first = 0;
        u64 count = 0;
    } unpacked = {};
    CubeFunction* run_cubes = nullptr;
};

// One variant compiled for one kind of device.
struct Image {
    Platform platform;
    u32 features = 0;      // a set of Feature
    u32 shared_bytes = 0;  // CUDA takes all of it as dynamic shared memory
    u32 block_bytes = 0;   // for CUDA, up to the end of the last parameter: the driver refuses padding after it
    u32 local_bytes = 0;   // that each unit takes at Source::locals
    u64 frame_bytes = 0;   // that a CubeFunction takes
    std::span<const Field> fields = {};
    Code code = {};
    std::span<const unsigned char> constants = {};  // what the code finds at Source::constants
    u32 registers = 0;      // an estimate for each unit, by which its plane size may be chosen; or else 0
    u32 row_units = 0;      // unless 0, its cubes are one row of so many units, whatever the variant's are
    bool is_early = false;  // whether it may start before the last kernel ends, since it waits for that itself
};

struct Launcher;

// A kernel set of this program, and the platforms other than the simulator on which none of its launchers lacks code.
struct LinkedSet {
    std::span<const Platform> platforms;
    std::span<const Launcher* const> launchers = {};
    const LinkedSet* next = nullptr;
};

// Each set calls this as the program starts.
void link_set(LinkedSet& set) noexcept;

// What a record of the log means.
struct Message {
    const char* text;   // with {} for each value, and {{ and }} for braces
    const char* types;  // a letter a value: b(ool), i(32), u(32), f(32), and of two words I(64), U(64), d(ouble)
};

struct Variant;

// Steps run twice, so that a launch that is refused comes before any is queued.
enum class Stage : u8 {
    whole,  // both of the others
    check,  // everything but the queueing
    queue,
};

// The shared arrays that are sized at launch. The counts and offsets mean something only if a device has the bytes.
struct SizedShared {
    u64 bytes = 0;
    u32 counts[max_sized_arrays] = {};
    u32 offsets[max_sized_arrays] = {};
};

void take_shared(SizedShared& shared, u32 slot, u64 count, u32 element_bytes, u32 alignment);

// The state of a variant's host program.
struct Plan {
    const Stream& stream;
    const Launcher& launcher;
    const Variant& variant;
    const Argument* arguments;
    u64 device_cores;
    Stage stage = Stage::whole;
    u64 extent[3] = {1, 1, 1};
    const u64* dim = nullptr;  // of a cube, on each axis
    SizedShared shared{};
    // The variants that the first launches of steps took when they were checked, so that queuing need not search again.
    mutable u32 taken[4]{};
    mutable u32 launches = 0;
};

struct Variant {
    const char* name;
    Geometry geometry;
    u32 cube[3];        // zeros if the call gives a CubeDim
    u32 plane;          // the plane size that it was written for, or 0 for any
    u8 index_bits;      // 32 or 64
    bool counts_units;  // it reads an absolute position, so the units of the grid must fit its usize, as cubes always
                        // must
    std::span<const Parameter> parameters;
    std::span<const Image> images;  // the best first
    std::span<const Message> messages;
    // Returns the text of a `when` that does not hold, before it has any effect, and otherwise null.
    const char* (*plan)(Plan&);
    // For steps: every launcher that `plan` may call. The variant fits a device only if each of them has code for it.
    std::span<const Launcher* const> steps;
    u32 cluster = 1;  // cubes
    TensorCores tensor_cores = TensorCores::none;
    bool passes_on = false;     // whether its steps call pass_on
    u32 joining = 0;            // a packed Joining
    bool sizes_shared = false;  // whether its plan calls take_shared
    bool has_lists = false;
    u32 together = 0;  // if it has a sync_grid, the most cubes for each core
};

// A tuning result that the generator embedded, with fields as TuningKey has them.
struct Tuned {
    const char* device;
    const char* shape;
    const char* driver;
    const char* ranking;
};

// One overload of a generated function.
struct Launcher {
    const char* name;
    std::span<const Variant> variants;
    u64 digest = 0;  // of its kernels
    std::span<const Tuned> tuned = {};
};

// Queues the first variant that fits, or the fastest if that is known, or throws without queueing anything.
void launch(const Stream& stream, const Launcher& launcher, std::initializer_list<Argument> arguments,
            CubeCount count = {}, CubeDim dim = {});

// The same for one of a plan's steps.
void launch(const Plan& plan, const Launcher& launcher, std::initializer_list<Argument> arguments);

// The same for the variants that come after the plan's own.
void pass_on(const Plan& plan, std::initializer_list<Argument> arguments);

// Whether the device has left the loop that this gate guards. It waits for the stream, unless that only records.
bool has_closed(const Plan& plan, const Argument& gate);

u64 device_shared_bytes(const Plan& plan);

// Loads what the device can run of the launchers that have this name, or of all if it is empty.
void warm_up(const Device& device, std::initializer_list<const Launcher*> launchers, std::string_view name);

// One side of a comparison, for a message.
struct Shown {
    char type;  // b, I, U or d, as in Message
    u64 bits;
};

// Throws the error for an `expects` that does not hold. `sides` is empty unless the condition is a comparison.
[[noreturn]] void unmet(const Plan& plan, const char* condition, std::initializer_list<Shown> sides);

// Elements [first, first + count) of a buffer, which holds them all.
inline Argument slice(Argument whole, u64 first, u64 count) {
    whole.offset += first * whole.element_bytes;
    whole.size = count;
    whole.rank = 0;
    return whole;
}

// A buffer as a tensor of one axis, whose extent and stride are `axis`.
inline Argument as_tensor(Argument buffer, std::size_t (&axis)[2]) {
    axis[0] = buffer.size;
    axis[1] = 1;
    buffer.rank = 1;
    buffer.shape = &axis[0];
    buffer.strides = &axis[1];
    return buffer;
}

// A buffer as a tensor, whose extents and then strides are `axes`. Throws if it would pass the end.
Argument with_axes(Argument buffer, std::span<const std::size_t> axes);

// Of its first element, on the device.
u64 address_of(const Argument& memory);

// Some bytes of a scalar, as a number.
template <class T> T read_part(const Argument& scalar, u32 offset, u32 bytes) {
    T part{};
    std::memcpy(&part, static_cast<const u8*>(scalar.value) + offset, bytes);
    return part;
}

template <class T> void write_part(u8* scalar, u32 offset, u32 bytes, T part) {
    std::memcpy(scalar + offset, &part, bytes);
}

template <class T> Argument argument(const View<T>& view) {
    const Region region = Internals::region(view);
    return {.allocation = region.allocation, .offset = region.offset, .size = view.size(), .element_bytes = sizeof(T)};
}

// The buffers of a BufferList, for as long as one call takes.
class Items {
public:
    template <class T> explicit Items(std::span<const View<T>> views) {
        items_.reserve(views.size());
        for (const View<T>& view : views) items_.push_back(detail::argument(view));
    }

    [[nodiscard]] Argument argument() const { return {.items = items_.data(), .item_count = items_.size()}; }

private:
    std::vector<Argument> items_;
};

// An empty buffer if there is no such one.
inline Argument item_of(std::span<const Argument> all, u64 index) {
    return index < all.size() ? all[index] : Argument{};
}

// What stands for the strides of a tensor with no elements, which may be anything.
template <std::size_t rank>
inline constexpr auto strides_of_nothing = [] {
    std::array<std::size_t, rank> strides{};
    strides.back() = 1;
    return strides;
}();

template <class T, std::size_t rank> Argument argument(const Tensor<T, rank>& tensor) {
    Argument erased = argument(tensor.storage());
    erased.rank = rank;
    erased.shape = tensor.shape().data();
    erased.strides = (erased.size != 0 ? tensor.strides() : strides_of_nothing<rank>).data();
    return erased;
}

template <class T> Argument scalar_argument(const T& value) { return {.element_bytes = sizeof(T), .value = &value}; }

// What an optional argument that was left out points at.
template <class T> alignas(T) inline constexpr unsigned char absent_value[sizeof(T)] = {};
inline constexpr std::size_t absent_extents[max_tensor_rank] = {};

template <class T> Argument argument(const std::optional<View<T>>& view) {
    return view ? argument(*view) : Argument{.element_bytes = sizeof(T), .present = false};
}

template <class T, std::size_t rank> Argument argument(const std::optional<Tensor<T, rank>>& tensor) {
    if (tensor) return argument(*tensor);
    return {.element_bytes = sizeof(T),
            .rank = rank,
            .shape = absent_extents,
            .strides = absent_extents,
            .present = false};
}

template <class T> Argument scalar_argument(const std::optional<T>& value) {
    if (value) return scalar_argument(*value);
    return {.element_bytes = sizeof(T), .value = absent_value<T>, .present = false};
}

class Keep;

// Uninitialised device memory for the launches of one plan, which it must not outlive. Dropping it never waits.
class Scratch {
public:
    Scratch(const Plan& plan, u64 count, u32 element_bytes);
    Scratch(const Scratch&) = delete;
    Scratch(Scratch&&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    Scratch& operator=(Scratch&&) = delete;
    ~Scratch();

    [[nodiscard]] Argument argument() const { return argument_; }

private:
    Keep* keep_ = nullptr;
    Argument argument_;
};

}  // namespace cubex::detail
