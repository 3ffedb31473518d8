#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu::prelude {

// A thread is alone in a cube's shared memory, and in buffers if it runs the whole launch.
const char* const atomics = R"text(
template <class T, class Next> INLINE T update(bool is_alone, T& place, Next next) {
    T old;
    if (is_alone) return old = place, place = next(old), old;
    __atomic_load(&place, &old, __ATOMIC_RELAXED);
    for (T wanted = next(old); !__atomic_compare_exchange(&place, &old, &wanted, true, __ATOMIC_RELAXED,
        __ATOMIC_RELAXED);)
        wanted = next(old);
    return old;
}

// Each adder has this `is_alone`, `add` and `add_shared`.
struct AtOnce {
    static constexpr bool defers = false;
    bool is_alone;

    template <class T> INLINE static T add_shared(T& place, T value) {
        if constexpr (T(0.5) == 0) return __atomic_fetch_add(&place, value, __ATOMIC_RELAXED);
        else return update(false, place, [=](T old) { return old + value; });
    }
    template <class T> INLINE T add(T& place, T value) const {
        return is_alone ? update(true, place, [=](T old) { return old + value; }) : add_shared(place, value);
    }
};

// What a thread has yet to add to a buffer: a direct-mapped cache of its lines, and once there have been enough terms
// to pay for it, a copy of the buffer's start.
template <class T> struct Sums {
    static constexpr u64 lines = 1 << 14, each = 64 / sizeof(T), longest = (4 << 20) / sizeof(T);
    static constexpr T nothing = -T(0);
    T sums[lines * each];
    T copy[longest];
    u64 tags[lines];
    T* copied;
    u64 length, terms;

    void begin() {
        __builtin_memset(tags, 0, sizeof tags);
        length = terms = 0;
    }
    static void deliver(T* to, const T* from, u64 count) {
        for (u64 i = 0; i < count; ++i) {
            if (from[i] != 0 || (T(0.5) != 0 && !__builtin_signbit(f64(from[i])))) AtOnce::add_shared(to[i], from[i]);
        }
    }
    [[gnu::noinline]] void replace(u64 line, u64 tag) {
        if (tags[line] != 0) deliver((T*)(tags[line] * 64), &sums[line * each], each);
        for (u64 i = 0; i < each; ++i) sums[line * each + i] = nothing;
        tags[line] = tag;
    }
    // Where `count` terms may be added to the first `reach` elements of a buffer, or null.
    INLINE T* copy_of(void* root, u64 reach, u64 count) {
        terms += count;
        if (length != 0 && root != copied) return nullptr;
        if (LIKELY(reach <= length)) return copy;
        if (reach > longest || reach > 2 * terms) return nullptr;
        for (copied = (T*)root; length < reach; ++length) copy[length] = nothing;
        return copy;
    }
    void end() {
        // Threads that began at one place would contend for each line.
        const u64 first = (u64(this) * 0x9E3779B97F4A7C15 >> 40) * length >> 24;
        deliver(copied + first, copy + first, length - first);
        deliver(copied, copy, first);
        for (u64 line = 0; line < lines; ++line) {
            if (tags[line] != 0) deliver((T*)(tags[line] * 64), &sums[line * each], each);
        }
    }
};

template <class T> struct Later {
    static constexpr bool defers = true;
    bool is_alone;
    Sums<T>& own;

    INLINE void add_shared(T& place, T value) const {
        const u64 tag = u64(&place) / 64;
        if (!LIKELY(own.tags[tag % own.lines] == tag)) own.replace(tag % own.lines, tag);
        *(T*)((char*)own.sums + u64(&place) % sizeof own.sums) += value;
    }
    INLINE void add(T& place, T value) const { is_alone ? void(place += value) : add_shared(place, value); }
};
)text";

}  // namespace cubex::detail::gen::cpu::prelude
