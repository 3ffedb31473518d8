// Buffers, tensors, arrays, tables and views of them.
#pragma once
#include <cubex/lang/literals.hpp>
#include <cubex/lang/operators.hpp>

namespace cubex::detail::front {

template <class M> struct MemoryOf {
    static constexpr Fault fault = std::is_same_v<M, Poison> ? Fault::reported : Fault::needs_memory;
    static constexpr Fault flat_fault = fault;
    static constexpr Fault storage_fault = fault;
    static constexpr int rank = 0;
    static constexpr int coordinates = 0;
    using Element = Poison;
    using Cell = Poison;
    template <class> using Flat = Poison;
    template <class> using Viewed = Poison;
};
template <class T, Layout layout, int axes, Access access> struct MemoryOf<Memory<T, layout, axes, access>> {
    static constexpr Fault fault = Fault::none;
    static constexpr Fault flat_fault =
        unless(layout == Layout::buffer || layout == Layout::array || layout == Layout::rows, Fault::needs_memory);
    static constexpr Fault storage_fault = layout == Layout::tensor ? Fault::none : flat_fault;
    static constexpr int rank = layout == Layout::rows ? 1 : axes;
    static constexpr int coordinates = axes;
    using Element = T;
    using Cell = std::conditional_t<access == Access::write, Place<T>, Input<T>>;
    template <class U> using Flat = Memory<U, Layout::buffer, 1, access>;
    template <class U> using Viewed = Memory<U, axes == 1 ? Layout::buffer : Layout::rows, axes, access>;
};

template <class M, class... I>
struct Typing<Op::element, M, I...>
    : Gives<typename MemoryOf<M>::Cell,
            first_of({MemoryOf<M>::fault,
                      index_fault(sort_of<I>)...,
                      unless(sizeof...(I) == MemoryOf<M>::rank || sizeof...(I) == MemoryOf<M>::coordinates,
                             Fault::bad_rank)}),
            M, I...> {};

constexpr Fault bounded_fault(Sort index, int count, Fault fault) {
    return first_of({index_fault(index), unless(index.magnitude < static_cast<u64>(count), fault)});
}

// A part of a place is a place.
template <class Whole, class Part> struct PartOf {
    using type = Part;
};
template <class T, class Part> struct PartOf<Place<T>, Part> {
    using type = Place<Part>;
};
template <class T, class Part> struct PartOf<Input<T>, Part> {
    using type = Input<Part>;
};

// What `[i]` gives of a value of type T.
template <class T, class I> struct Indexing {
    using type = Poison;
    static constexpr Fault fault = first_of({value_fault(sort_of<T>), Fault::not_indexable});
};
template <class T, int n, class I> struct Indexing<Line<T, n>, I> {
    using type = T;
    static constexpr Fault fault = bounded_fault(sort_of<I>, n, Fault::bad_index);
};
template <class T, Layout layout, int rank, Access access, class I>
struct Indexing<Memory<T, layout, rank, access>, I> {
    using type = typename MemoryOf<Memory<T, layout, rank, access>>::Cell;
    static constexpr Fault fault =
        first_of({index_fault(sort_of<I>),
                  unless(layout == Layout::array || layout == Layout::rows || rank == 1, Fault::bad_rank)});
};

template <class P, class T, class I>
struct Typing<Op::index, P, T, I>
    : Gives<typename PartOf<P, typename Indexing<T, I>::type>::type, Indexing<T, I>::fault, T, I> {};

template <class M, class... A>
struct Typing<Op::len, M, A...>
    : Gives<usize, first_of({MemoryOf<M>::fault, unless(sizeof...(A) == 0, Fault::bad_rank)})> {};
template <class... A> struct Typing<Op::lines, A...> : Typing<Op::len, A...> {};

template <class M, class... A>
struct Typing<Op::shape, M, A...> : Gives<usize,
                                          first_of({MemoryOf<M>::fault,
                                                    unless(sizeof...(A) == 1, Fault::bad_rank),
                                                    bounded_fault(sort_of<A>, MemoryOf<M>::rank, Fault::bad_rank)...}),
                                          M, A...> {};
template <class... A> struct Typing<Op::stride, A...> : Typing<Op::shape, A...> {};

template <class M, class I, class A>
struct Typing<Op::coordinate, M, I, A>
    : Gives<usize,
            first_of({MemoryOf<M>::fault,
                      convert_fault<usize, I>(),
                      bounded_fault(sort_of<A>, MemoryOf<M>::rank, Fault::bad_rank)}),
            M, I, A> {};

template <class M, class... A>
struct Typing<Op::slice, M, A...>
    : Gives<typename MemoryOf<M>::template Flat<typename MemoryOf<M>::Element>,
            first_of(
                {MemoryOf<M>::flat_fault, convert_fault<usize, A>()..., unless(sizeof...(A) == 2, Fault::bad_index)}),
            M, A...> {};

template <class M>
struct Typing<Op::storage, M>
    : Gives<typename MemoryOf<M>::template Flat<typename MemoryOf<M>::Element>, MemoryOf<M>::storage_fault> {};

template <class M> struct Typing<Op::cached, M> : Gives<M, MemoryOf<M>::fault, M> {};

template <class M> struct Typing<Op::is_aligned, M> : Gives<bool, MemoryOf<M>::fault, M> {};

template <class M, class I>
struct Typing<Op::shared_of, M, I> : Gives<M, first_of({MemoryOf<M>::fault, convert_fault<usize, I>()}), M, I> {};

template <int lanes, class M, Elem elem = sort_of<typename MemoryOf<M>::Element>.elem>
struct Viewing : Gives<typename MemoryOf<M>::template Viewed<Number<elem, lanes>>,
                       first_of({MemoryOf<M>::flat_fault,
                                 unless(elem != Elem::none && !sort_of<typename MemoryOf<M>::Element>.is_vector,
                                        Fault::needs_number),
                                 unless(lanes == 0 || is_line_width(lanes), Fault::bad_width)}),
                       M> {};

// A member that is called on a name uses that name as a copy would.
#define CUBEX_MEMBER(name, ...)                                              \
    template <class... A> constexpr __VA_ARGS__ name(A...) && { return {}; } \
    template <class... A> constexpr __VA_ARGS__ name(A...) const& {          \
        CUBEX_DETAIL_CHECK_COPY(Tree);                                       \
        return {};                                                           \
    }

// `len` is an object, so that it can be refused where its parentheses are forgotten.
template <class Tree> struct Length {
    CUBEX_MEMBER(operator(), typename Called<Op::len, 0, Tree, A...>::type)
};
template <class Tree> struct Operand<Length<Tree>> {
    using type = Uncalled;
    using tree = Node<Op::poison, Uncalled, 0>;
};

template <class Tree> class MemoryMembers {
    template <Op op, class... A> using Of = typename Called<op, 0, Tree, A...>::type;
    template <class... A>
    using Unchecked = typename Called<sizeof...(A) == 1 ? Op::index : Op::element, access_unchecked, Tree, A...>::type;

public:
    /// `x(i, j, ...)` is the element at one coordinate for each axis, as `x[i]` is for a buffer. Out of bounds it reads
    /// as zero and ignores writes.
    CUBEX_MEMBER(operator(), Of<Op::element, A...>)
    /// `[i]` or `(coordinates...)` with no bounds check.
    CUBEX_MEMBER(unchecked, Unchecked<A...>)
    /// `len()` is the number of elements, so of lines if it holds lines.
    [[no_unique_address]] Length<Tree> len;
    /// The number of elements along the last axis.
    CUBEX_MEMBER(lines, Of<Op::lines, A...>)
    /// `shape(axis)` is the extent along an axis. That of a tensor counts scalars.
    CUBEX_MEMBER(shape, Of<Op::shape, A...>)
    /// `stride(axis)` is the distance between neighbours along an axis. That of a tensor counts scalars.
    CUBEX_MEMBER(stride, Of<Op::stride, A...>)
    /// `coordinate(i, axis)` is one coordinate of element number `i`, counting with the last axis fastest.
    CUBEX_MEMBER(coordinate, Of<Op::coordinate, A...>)
    /// `slice(begin, end)` is that part of a buffer or an array, with bounds of its own. It is cut to what there is.
    CUBEX_MEMBER(slice, Of<Op::slice, A...>)
    /// The memory from a tensor's first element to its last, as a buffer.
    CUBEX_MEMBER(storage, Of<Op::storage, A...>)
#undef CUBEX_MEMBER

    /// The number of axes, as a constant of both C++ and the kernel.
    static constexpr std::integral_constant<int, MemoryOf<typename Tree::type>::rank> rank() { return {}; }
};

template <class T, Layout layout, int rank, Access access> struct Members<Memory<T, layout, rank, access>> {
    template <class Tree> using base = MemoryMembers<Tree>;
};
template <> struct Members<Poison> {
    template <class Tree> using base = MemoryMembers<Tree>;
};

template <Op op, class T, class... Extents>
using Array = typename Unless<
    first_of(
        {unless(is_element<T>, std::is_same_v<T, Poison> ? Fault::reported : Fault::bad_element),
         unless(sizeof...(Extents) > 0 && !(std::is_same_v<Extents, WholeTree<false, 0>> || ...), Fault::bad_extent)}),
    T>::template handle<Node<op, Declared<Memory<T, Layout::array, sizeof...(Extents), Access::write>>, 0, Extents...>>;

template <std::size_t alignment, class Tree> struct Aligned {
    using type = Refusal<std::is_same_v<Tree, PoisonTree> ? Fault::reported : Fault::bad_alignment>;
};
template <std::size_t alignment, class T, u64 number, class... Extents>
    requires(std::has_single_bit(alignment) && alignment <= 1024)
struct Aligned<alignment, Node<Op::shared, T, number, Extents...>> {
    using type = HandleOf<Node<Op::shared, T, alignment, Extents...>>;
};

template <auto values> struct Contents {
    using Element = std::remove_cvref_t<decltype(values[0])>;
};

template <class Data, class T = typename Data::Element>
using Table =
    typename Unless<unless((is_scalar<T> || Enum<T>) && is_storable<T>, Fault::bad_element), T>::template handle<
        Node<Op::table, Memory<T, Layout::array, 1, Access::read>, 0, Node<Op::data, Data, 0>>>;

}  // namespace cubex::detail::front

namespace cubex::detail {
template <auto values>
inline constexpr TypeInfo type_info<front::Contents<values>>{
    .element = &type_info<typename front::Contents<values>::Element>, .count = values.size(), .data = values.data()};
}  // namespace cubex::detail

namespace cubex::lang {

/// Declares an uninitialised array that is private to each unit, as in `VarOf<"sums", local<f32, 8>>`.
template <class T, std::size_t... extents>
inline constexpr auto local = detail::front::Array<detail::Op::local, T, detail::front::IntegerTree<extents>...>{};

/// Declares an uninitialised array in shared memory, one for each cube, as in `VarOf<"tile", shared<f32, 16, 17>>`.
template <class T, std::size_t... extents>
inline constexpr auto shared = detail::front::Array<detail::Op::shared, T, detail::front::IntegerTree<extents>...>{};

/// Declares a shared array with at least one element for each plane of the cube, on any device.
template <class T>
inline constexpr auto shared_per_plane =
    detail::front::Array<detail::Op::shared, T, detail::Node<detail::Op::max_planes, usize, 0>>{};

/// `aligned<128>(shared<f32, 64>)` declares a shared array with that alignment in bytes. The default is 16.
template <std::size_t bytes, class S>
constexpr typename detail::front::Aligned<bytes, detail::front::TreeOf<S>>::type aligned(S) {
    return {};
}

/// `shared_of(array, cube)` is a shared array as another cube of the cluster has it (distributed shared memory). `cube`
/// is a `cube_pos_cluster`. If there is no such cube, the array is empty.
template <class M, class I> constexpr detail::front::Apply<detail::Op::shared_of, 0, M, I> shared_of(M, I) {
    return {};
}

/// A constexpr `std::array` of scalars, to index at run time.
template <auto values> inline constexpr auto table = detail::front::Table<detail::front::Contents<values>>{};

/// Views memory as whole lines of `lanes`, for vectorised loads and stores. A variant that so views a parameter fits
/// only if that is aligned.
template <int lanes, class M>
    requires(lanes > 0)
constexpr detail::front::Build<detail::front::Viewing<lanes, detail::front::Type<M>>, detail::Op::view, 0, M> as_lines(
    M) {
    return {};
}

/// Whether the address of a parameter's first element, or a slice's, is a multiple of `bytes`.
template <u32 bytes, class M>
    requires(std::has_single_bit(bytes))
constexpr detail::front::Apply<detail::Op::is_aligned, bytes, M> is_aligned_to(M) {
    return {};
}

/// What `with_cache_hint` asks of a device's caches: `streaming` for what is touched once, `bypass_l1`, or `keep`.
using CacheHint = detail::Cache;

/// Views a buffer or a tensor so that its loads and stores carry a cache hint. It changes no result.
template <CacheHint hint, class M>
constexpr detail::front::Apply<detail::Op::cached, static_cast<u64>(hint), M> with_cache_hint(M) {
    return {};
}

/// Views memory that holds lines as scalars.
template <class M>
constexpr detail::front::Build<detail::front::Viewing<0, detail::front::Type<M>>, detail::Op::view, 0, M> as_scalars(
    M) {
    return {};
}

}  // namespace cubex::lang
