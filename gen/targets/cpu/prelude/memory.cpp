#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu::prelude {

// A mask that is `true` stands for all lanes. No access writes the place of a lane that is not active, or reads a page
// that holds no active lane's.
const char* const memory = R"text(
template <class T> using Word = decltype(u32(T()));
template <class T> struct Widened { using type = T; };
template <> struct Widened<u8> { using type = u32; };
template <> struct Widened<u16> { using type = u32; };

template <u32 stride, u32 lane_bytes> INLINE void prefetch(const void* root, u64 first) {
#pragma GCC unroll 8
    for (u32 done = 0; done < lanes * lane_bytes; done += 64) __builtin_prefetch(at<stride, 2048>(root, first) + done);
}

template <u32 every, u32 block, u32 start, class V, u32... i> INLINE V picked(V others, V x, Numbers<i...>) {
    constexpr u32 n = sizeof...(i);
    return __builtin_shufflevector(others, x, (i * every / n == block ? n + i * every - start : i)...);
}
template <u32 count, u32 block, u32 field, class V, u32... i> INLINE V placed(V others, V x, Numbers<i...>) {
    constexpr u32 n = sizeof...(i);
    return __builtin_shufflevector(others, x, ((block * n + i) % count == field ? n + (block * n + i) / count : i)...);
}

// Registers that hold elements of type T as memory does: all the lanes, or half of them if T has 64 bits.
template <class T, bool is_half = sizeof(T) == 8> struct Packing { using Places = Lanes; };
template <class T> struct Packing<T, true> { using Places = Numbers<LOW_LANES>; };
template <class T> struct Packed {
    using Places = typename Packing<T>::Places;
    static constexpr u32 n = Places::count;
    using P = typename Native<T, n>::type;

    INLINE static P read(const T* first) {
        P x;
        __builtin_memcpy(&x, first, sizeof x);
        return x;
    }
    // The fields of whole elements are parted by a tree, which they all share.
    template <u32 every, u32 field> INLINE static P field_of(const T* first) {
        if constexpr (every == 1) return read(first);
        else
            return unzipped<field / (every / 2)>(field_of<every / 2, field % (every / 2)>(first),
                field_of<every / 2, field % (every / 2)>(first + every / 2 * n), Places{});
    }
    template <u32 every, u32 block = every - 1> INLINE static P picked_from(const T* first) {
        constexpr u32 latest = (n - 1) * every + 1 - n, start = block * n < latest ? block * n : latest;
        const P x = read(first + start);
        if constexpr (block == 0) return picked<every, 0, 0>(x, x, Places{});
        else return picked<every, block, start>(picked_from<every, block - 1>(first), x, Places{});
    }
    // The block'th register of these fields, once they are interleaved.
    template <u32 count, u32 block, u32 field = count - 1, u32 gap = 1> INLINE static P woven(const P* x) {
        if constexpr (count == 1) return x[0];
        else if constexpr ((count & (count - 1)) == 0)
            return zipped<block % 2>(woven<count / 2, block / 2, 0, 2 * gap>(x),
                woven<count / 2, block / 2, 0, 2 * gap>(x + gap), Places{});
        else if constexpr (field == 0) return placed<count, block, 0>(x[0], x[0], Places{});
        else return placed<count, block, field>(woven<count, block, field - 1>(x), x[field], Places{});
    }
    template <u32 count, u32 block = 0> INLINE static void weave(T* first, const P (&x)[count]) {
        put(first + block * n, woven<count, block>(x));
        if constexpr (block + 1 < count) weave<count, block + 1>(first, x);
    }
};

// An element of type T lies `stride` * index + `offset` bytes past a root. With `is_small`, that fits 31 bits.
template <class T, u32 stride, u32 offset, bool is_small = false> struct Layout {
    using Element = typename Widened<T>::type;
    using V = Vector<Element>;
    using Raw = Packed<T>;
    typedef T Loose __attribute__((aligned(1)));
    static constexpr u32 size = sizeof(T);

    INLINE static T* place(const void* root, u64 index) { return (T*)at<stride, offset>(root, index); }
    INLINE static V unpacked(typename Raw::P x) { return __builtin_convertvector(x, V); }
    INLINE static auto packed(V x) { return __builtin_convertvector(x, typename Raw::P); }
    template <u32 every, class I> INLINE static auto indices(I first) { return ramp(first, I(every * size / stride)); }
    template <u32 every, class I> INLINE static bool may_wrap(I first) {
        return !is_small && first > ~I(0) - every * size / stride * lanes;
    }

    // Calls `visit(place, value)` for each active lane, in order.
    template <class I, class Visit> INLINE static void each(const void* root, I index, u32 active, V x, Visit visit) {
        decltype(+index[0]) places[lanes];
        Element values[lanes];
        put(places, index);
        put(values, x);
        if (active == all_lanes) {
#pragma GCC unroll 4
            for (u32 i = 0; i < lanes; ++i) visit(place(root, places[i]), values[i]);
        } else {
            for (; active != 0; active &= active - 1)
                visit(place(root, places[__builtin_ctz(active)]), values[__builtin_ctz(active)]);
        }
    }
    template <class I> [[gnu::noinline]] static V load_each(const void* root, I index, u32 active) {
        Element all[lanes] = {};
        for (; active != 0; active &= active - 1)
            all[__builtin_ctz(active)] = *(Loose*)place(root, index[__builtin_ctz(active)]);
        return take(all);
    }
    template <class I> [[gnu::noinline]] static void store_each(void* root, I index, u32 active, V x) {
        each(root, index, active, x, [](T* there, Element value) { *(Loose*)there = value; });
    }

    template <class I> struct Terms {
        I index;
        V x;
        u32 active;
    };
    template <class I> INLINE static bool are_neighbours(const Terms<I>& a, const Terms<I>& b) {
        return a.active == b.active && (~bits_of(b.index - a.index == splat(decltype(+a.index[0])(1))) & a.active) == 0;
    }
    template <class I> INLINE static void add_pairs(void* root, const Terms<I>& a, const Terms<I>& b) {
        typedef T Pair __attribute__((vector_size(8), aligned(4)));
        const V both[] = {zipped<0>(a.x, b.x, Lanes{}), zipped<1>(a.x, b.x, Lanes{})};
        const auto* const places = (const decltype(+a.index[0])*)&a.index;
#pragma GCC unroll 8
        for (u32 i = 0; i < lanes; ++i) *(Pair*)place(root, places[i]) += ((const Pair*)both)[i];
    }
    template <class Adder, class I>
    [[gnu::noinline]] static void add_terms(Adder adder, void* root, const Terms<I>* first, const Terms<I>* end) {
        void* own = adder.is_alone ? root : nullptr;
        if constexpr (Adder::defers && sizeof(I) == sizeof(u32v)) {
            if (own == nullptr) {
                u32v most{};
                for (const Terms<I>* one = first; one != end; ++one)
                    most = max(most, select((splat(one->active) >> ramp(0U, 1U) & 1) != 0, one->index, u32v{}));
                const u64 last = folded(most, [](u32v a, u32v b) { return max(a, b); })[0];
                own = adder.own.copy_of(root, (last * stride + offset) / size + 1, (end - first) * lanes);
            }
        }
        for (; first != end; ++first) {
            if constexpr (size == 4 && stride == 4) {
                if (own != nullptr && first + 1 != end && first->active == all_lanes &&
                    are_neighbours(first[0], first[1])) {
                    add_pairs(own, first[0], first[1]);
                    ++first;
                    continue;
                }
            }
            if (own != nullptr)
                each(own, first->index, first->active, first->x, [](T* there, T value) { *there += value; });
            else
                each(root, first->index, first->active, first->x,
                    [&](T* there, T value) { adder.add_shared(*there, value); });
        }
    }
    template <class I, class M, class... Rest>
    INLINE static void list_terms(Terms<I>* next, I index, M m, V x, Rest... rest) {
        next->index = index, next->x = x, next->active = bits_of(m);
        if constexpr (sizeof...(rest) != 0) list_terms(next + 1, rest...);
    }
    // It takes any number of an index, a mask and values.
    template <class Adder, class I, class... Rest>
    INLINE static void add(Adder adder, void* root, I index, Rest... rest) {
        Terms<I> all[(sizeof...(rest) + 1) / 3];
        list_terms(all, index, rest...);
        add_terms(adder, root, all, all + (sizeof...(rest) + 1) / 3);
    }
    template <u32 every, class Adder, class I, class M>
    INLINE static void add_every(Adder adder, void* root, I first, M m, V x) {
        if (every == 1 && adder.is_alone && all(m)) return put(place(root, first), take(place(root, first)) + x);
        add(adder, root, indices<every>(first), m, x);
    }

    // Words have masked instructions. A small array's index may begin just below 0, as its sign says.
    template <class I> INLINE static auto* masked_place(const void* root, I first) {
        return (int*)place(root, is_small && sizeof first == 4 ? u64(i64(i32(first))) : first);
    }
    template <class I, class M> INLINE static V load(const void* root, I first, M m) {
        if constexpr (sizeof m > 1) {
#if defined(__AVX512F__) || defined(AVX2)
            if constexpr (size == 4) {
                if (!LIKELY(!may_wrap<1>(first))) return load_each(root, indices<1>(first), bits_of(m));
#ifdef AVX2
                return V(__builtin_ia32_maskloadd256((const i32v*)masked_place(root, first), m));
#else
                return V(__builtin_ia32_loaddqusi512_mask(masked_place(root, first), i32v{}, bits_of(m)));
#endif
            }
#endif
            if (!LIKELY(all(m))) return load_each(root, indices<1>(first), bits_of(m));
        }
        if constexpr (size < 4) return unpacked(Raw::read(place(root, first)));
        else return take(place(root, first));
    }
    template <class I, class M> INLINE static void store(void* root, I first, M m, V x) {
        if constexpr (sizeof m > 1) {
#if defined(__AVX512F__) || defined(AVX2)
            if constexpr (size == 4) {
                if (!LIKELY(!may_wrap<1>(first))) return store_each(root, indices<1>(first), bits_of(m), x);
#ifdef AVX2
                // It is slow on older Zens.
                if (!LIKELY(all(m))) return __builtin_ia32_maskstored256((i32v*)masked_place(root, first), m, i32v(x));
                return put(place(root, first), x);
#else
                return __builtin_ia32_storedqusi512_mask(masked_place(root, first), i32v(x), bits_of(m));
#endif
            }
#endif
            if (!LIKELY(all(m))) return store_each(root, indices<1>(first), bits_of(m), x);
        }
        if constexpr (size < 4) put(place(root, first), packed(x));
        else put(place(root, first), x);
    }

    template <u32 every> INLINE static auto register_of(const T* first) {
        constexpr bool is_field = every * size == stride && offset < stride && offset % size == 0 &&
            (every & (every - 1)) == 0;
        if constexpr (is_field) return Raw::template field_of<every, offset / size>(first - offset / size);
        else return Raw::template picked_from<every>(first);
    }
    template <u32 every, class I, class M> INLINE static V load_every(const void* root, I first, M m) {
        if constexpr (sizeof m > 1 || every * size != stride)
            if (!LIKELY(all(m) && !may_wrap<every>(first)))
                return load_each(root, indices<every>(first), bits_of(m));
        const T* const there = place(root, first);
        if constexpr (size == 8) return {register_of<every>(there), register_of<every>(there + every * lanes / 2)};
        else return unpacked(register_of<every>(there));
    }
    template <u32 every, class I, class M>
    INLINE static void store_every(void* root, I first, M m, V x) { scatter(root, indices<every>(first), m, x); }
    template <class I, class M, class... Fields> INLINE static void interleave(void* root, I first, M m, Fields... x) {
        constexpr u32 count = sizeof...(x);
        if constexpr (sizeof m > 1 || count * size != stride) {
            char* field = (char*)root - size;
            if (!LIKELY(all(m) && !may_wrap<count>(first)))
                return (store_each(field += size, indices<count>(first), bits_of(m), x), ...);
        }
        if constexpr (size == 8) {
            Raw::template weave<count>(place(root, first), {x.low...});
            Raw::template weave<count>(place(root, first) + count * lanes / 2, {x.high...});
        } else {
            Raw::template weave<count>(place(root, first), {packed(x)...});
        }
    }

#if defined(__AVX512F__) || defined(AVX2)
#ifdef __clang__
#define GATHER_WORDS __builtin_ia32_gatherd_d256
#define GATHER_PAIRS __builtin_ia32_gatherd_q256
#else
#define GATHER_WORDS __builtin_ia32_gathersiv8si
#define GATHER_PAIRS __builtin_ia32_gathersiv4di
#endif
    template <u32 scale, class M> INLINE static auto gathered(const char* root, u32v index, M m) {
#ifdef AVX2
        const Mask active = as_mask(m);
#endif
        if constexpr (size == 8) {
            using Longs = typename Native<long long, lanes / 2>::type;
            const auto low = __builtin_shufflevector(i32v(index), i32v(index), LOW_LANES),
                high = __builtin_shufflevector(i32v(index), i32v(index), HIGH_LANES);
#ifdef AVX2
            return V{typename V::Half(GATHER_PAIRS(Longs{}, (const long long*)root, low,
                Longs(zipped<0>(active, active, Lanes{})), scale)),
                     typename V::Half(GATHER_PAIRS(Longs{}, (const long long*)root, high,
                         Longs(zipped<1>(active, active, Lanes{})), scale))};
#else
            return V{typename V::Half(__builtin_ia32_gathersiv8di(Longs{}, root, low, bits_of(m), scale)),
                     typename V::Half(__builtin_ia32_gathersiv8di(Longs{}, root, high, bits_of(m) >> 8, scale))};
#endif
        } else {
#ifdef AVX2
            return V(GATHER_WORDS(i32v{}, (const int*)root, i32v(index), active, scale));
#else
            return V(__builtin_ia32_gathersiv16si(i32v{}, root, i32v(index), bits_of(m), scale));
#endif
        }
    }
    // The instruction's index has a sign, and its scale is at most 8. A byte or a short is cut from its word.
    template <class I, class M> INLINE static V gather(const void* root, I index, M m) {
        constexpr u32 scale = size < 4 ? 1 : stride % 8 == 0 ? 8 : stride % 4 == 0 ? 4 : 1, factor = stride / scale;
        const char* const first = (const char*)place(root, 0);
        if constexpr (size >= 4 && factor == 1 && sizeof index == sizeof(u32v) && !is_small) {
            return gathered<scale>((const char*)(u64(first) + (u64(scale) << 31)), index ^ 0x80000000, m);
        } else {
            if constexpr (!is_small) {
                const auto most = splat(decltype(+index[0])(0x7FFFFFF0 / (factor + !factor)));
                if (!LIKELY((bits_of(most < index) & bits_of(m)) == 0)) return load_each(root, index, bits_of(m));
            }
            const u32v steps = convert<u32>(index) * factor, bytes = steps + u32(u64(first) & 3);
            if constexpr (size >= 4) return gathered<scale>(first, steps, m);
            else
                return gathered<1>((const char*)(u64(first) & ~u64(3)), bytes & ~3U,
                    m) >> (bytes << 3 & 24) & (~0U >> (32 - 8 * size));
        }
    }
#else
    template <class I, u32... i>
    INLINE static V load_all(const void* root, I index, Numbers<i...>) { return V{*(Loose*)place(root, index[i])...}; }
    template <class I, class M> INLINE static V gather(const void* root, I index, M m) {
#ifdef __aarch64__
        if constexpr (size < 8)
            if (LIKELY(all(m))) return load_all(root, index, Lanes{});
#endif
        return load_each(root, index, bits_of(m));
    }
#endif
    template <class I, class M>
    INLINE static void scatter(void* root, I index, M m, V x) { store_each(root, index, bits_of(m), x); }

    // For a Layout of 64 bits with a stride of 32: each word and the next, unless that begins a page.
    INLINE static Mask ends_page(const void* root, u32v index) {
        return (index * 4 + u32(u64(place(root, 0))) & 4095) > 4088;
    }
    template <class M> INLINE static V gather_with_next(const void* root, u32v index, M m) {
        if (LIKELY(!any(as_mask(m) & ends_page(root, index)))) return gather(root, index, m);
        return convert<T>(Layout<Word<T>, stride, offset, is_small>::load_each(root, index, bits_of(m)));
    }
    // Takes words from what that gave, if it has them all.
    template <class M, class N>
    INLINE static u32v gather_after(const void* root, u32v index, M m, u32v earlier, N had, V pairs) {
        const u32v apart = index - earlier;
        if (LIKELY(!any(as_mask(had) & ends_page(root, earlier) | as_mask(m) & ~(as_mask(had) & (apart <= 1)))))
            return select(apart == 0, low_words(pairs), high_words(pairs)) & u32v(as_mask(m));
        return Layout<Word<T>, stride, offset, is_small>::gather(root, index, m);
    }

    template <u32 step, class I, class M> INLINE static bool steps_by(I index, M m) {
        return (bits_of(index == ramp(index[0], decltype(+index[0])(step))) & bits_of(m)) == all_lanes;
    }
    // Places within two registers are loaded with those, and shuffled. What else is read lies in the same page.
    template <class Places> INLINE static auto shuffled(const T* first, Places apart) {
#ifdef __clang__
        typename Raw::P x;
        for (u32 i = 0; i < Raw::n; ++i) x[i] = first[apart[i]];
        return x;
#else
        return __builtin_shuffle(Raw::read(first), Raw::read(first + Raw::n), apart);
#endif
    }
    INLINE static bool is_readable(const T* first) { return u64(first) % 4096 <= 4096 - 2 * sizeof(typename Raw::P); }
    // How far each lane's index lies past that of the first lane in its register.
    INLINE static u32v distances(u32v index) { return index - leaders<size == 8 ? lanes / 2 : lanes>(index, Lanes{}); }
    template <class I> [[gnu::noinline]] static V load_apart(const void* root, I index, Mask m) {
#if defined(__AVX2__) || defined(__aarch64__)
        if constexpr (size >= 4 && stride == size && sizeof index == sizeof(u32v)) {
            const u32v apart = distances(index);
            const T *const low = place(root, index[0]), *const high = place(root, index[size == 8 ? lanes / 2 : 0]);
            if (all(m & (apart < splat(2 * Raw::n))) && is_readable(low) && is_readable(high)) {
                if constexpr (size == 4) return shuffled(low, apart);
                else return {shuffled(low, convert<u64>(I(apart)).low), shuffled(high, convert<u64>(I(apart)).high)};
            }
        }
#endif
        return steps_by<0>(index, m) ? splat(Element(*(Loose*)place(root, index[0]))) : gather(root, index, m);
    }
#ifdef __AVX512F__
    // Rising places within two registers of pairs take two masked stores.
    template <class P> INLINE static void expand(T* first, u32 taken, P x) {
        using Longs = typename Native<long long, 8>::type;
        const Longs rest = __builtin_ia32_compressdi512_mask(Longs(x), Longs{},
            0xFF << __builtin_popcount(taken & 0xFF));
        __builtin_ia32_storedqudi512_mask((long long*)first, __builtin_ia32_expanddi512_mask(Longs(x), Longs{}, taken),
            taken);
        __builtin_ia32_storedqudi512_mask((long long*)first + 8,
            __builtin_ia32_expanddi512_mask(rest, Longs{}, taken >> 8), taken >> 8);
    }
#endif
    template <class I> [[gnu::noinline]] static void store_apart(void* root, I index, Mask m, V x) {
#ifdef __AVX512F__
        if constexpr (size == 8 && stride == size && sizeof index == sizeof(u32v)) {
            const u32v apart = distances(index), before = __builtin_shufflevector(apart, apart, 0, 0, 1, 2, 3, 4, 5, 6,
                8, 8, 9, 10, 11, 12, 13, 14);
            if (all(m & (apart < splat(16U))) && bits_of(before < apart) == 0xFEFE) {
                const u32v taken = folded<4>(splat(1U) << apart, [](u32v a, u32v b) { return a | b; });
                expand(place(root, index[0]), taken[0], x.low);
                return expand(place(root, index[8]), taken[8], x.high);
            }
        }
#endif
        each(root, index, bits_of(m), x, [](T* there, Element value) { *(Loose*)there = value; });
    }
    template <class I, class M> INLINE static V load_or_gather(const void* root, I index, M m) {
        if constexpr (stride % size == 0 && stride != 0)
            if (LIKELY(steps_by<1>(index, m))) {
                if constexpr (stride == size) return load(root, index[0], true);
                else return load_every<stride / size>(root, index[0], true);
            }
        return load_apart(root, index, as_mask(m));
    }
    template <class I, class M> INLINE static void store_or_scatter(void* root, I index, M m, V x) {
        if constexpr (stride == size)
            if (LIKELY(steps_by<1>(index, m))) return store(root, index[0], true, x);
        store_apart(root, index, as_mask(m), x);
    }
};
)text";

}  // namespace cubex::detail::gen::cpu::prelude
