// Kernels and their geometry.
#pragma once
#include <cubex/ir/geometry.hpp>
#include <cubex/lang/control.hpp>
#include <cubex/lang/parameters.hpp>

namespace cubex::detail::front {

template <class Tree> struct Closed {
    struct Kernel {
        using cubex_kernel = Tree;
    };
};

template <class K>
concept Launchable = requires { typename K::cubex_kernel; };

template <class K> struct KernelTree {
    using tree = PoisonTree;
};
template <Launchable K> struct KernelTree<K> {
    using tree = typename K::cubex_kernel;
};

template <Fault fault, class Tree>
using KernelUnless = std::conditional_t<fault == Fault::none, typename Closed<Tree>::Kernel, Refusal<fault>>;

// A sequence stands for all of its parameters, and the generator counts them out.
template <class P> struct Declares {
    using tree = TreeOf<P>;
};
template <class P, int count>
struct Declares<lang::Sequence<P, count>> : Declares<typename Renumbered<TreeOf<P>, false, 0, count>::type> {};

template <class Tree> struct ParamOf {
    static constexpr Fault fault = std::is_same_v<Tree, PoisonTree> ? Fault::reported : Fault::bad_parameter;
    using Name = void;
};
template <class T, u64 number, class Words> struct ParamOf<Node<Op::param, T, number, Words>> {
    static constexpr Fault fault = Fault::none;
    using Name = Words;
};

template <class Name, class... Names>
inline constexpr bool is_repeated = (0 + ... + (std::is_same_v<Name, Names> ? 1 : 0)) > 1;

template <class... Trees> constexpr Fault parameters_fault() {
    return first_of({ParamOf<Trees>::fault...,
                     unless(!is_repeated<typename ParamOf<Trees>::Name, typename ParamOf<Trees>::Name...>,
                            Fault::repeated_name)...});
}

constexpr Fault size_fault(u64 measure) {
    return first_of({unless((measure & Measure::cut_for_depth) == 0, Fault::too_deep),
                     unless(Measure::fits(measure) && Measure::depth(measure) <= max_tree_depth, Fault::too_large)});
}

template <Op op, u64 number, class Lambda, Fault fault, class... Params> struct Closing {
    using type = Refusal<fault>;
};
template <Op op, u64 number, class Lambda, class... Params> struct Closing<op, number, Lambda, Fault::none, Params...> {
    using Body = typename Close<BodyOf<op, Lambda, typename Applied<Lambda, Params...>::tree>, 0, 0>::tree;
    using type =
        KernelUnless<size_fault(Body::measure), Node<op, void, number, typename Declares<Params>::tree..., Body>>;
};

template <class Lambda, class Result, class... Params>
List<std::remove_cvref_t<Params>...> parameters_of(Result (Lambda::*)(Params...) const);

template <Op op, u64 number, Fault fault, class Lambda, class Params> struct Signed;
template <Op op, u64 number, Fault fault, class Lambda, class... Params>
struct Signed<op, number, fault, Lambda, List<Params...>>
    : Closing<op, number, Lambda, first_of({fault, parameters_fault<typename Declares<Params>::tree...>()}),
              Params...> {};

// A lambda has no signature if a parameter is `auto`, or if the compiler has reported a mistake in its body. Only in
// the second case can braces be its arguments, and then it is chosen before this other function.
struct AnyParameter {
    template <class P> operator P() const;
};
template <class Lambda, std::size_t... i> struct Outranked : Lambda {
    using Lambda::operator();
    void operator()(std::conditional_t<true, Anything, std::integral_constant<std::size_t, i>>...) const volatile;
};
template <class Lambda, std::size_t... i> constexpr bool takes_braces(std::index_sequence<i...>) {
    return !requires(Outranked<Lambda, i...> both) { both({(void(i), AnyParameter{})}...); };
}
template <class Lambda, std::size_t count = 0> constexpr bool has_broken_body() {
    if constexpr (!IsClosure<Lambda> || count > 32) {
        return false;
    } else if constexpr (takes_braces<Lambda>(std::make_index_sequence<count>{})) {
        return true;
    } else {
        return has_broken_body<Lambda, count + 1>();
    }
}

template <Op op, u64 number, Fault fault, class Lambda> struct Defined {
    using type = Refusal<has_broken_body<Lambda>() ? Fault::reported : Fault::bad_parameter>;
};
template <Op op, u64 number, Fault fault, class Lambda>
    requires requires { parameters_of(&Lambda::operator()); }
struct Defined<op, number, fault, Lambda>
    : Signed<op, number, fault, Lambda, decltype(parameters_of(&Lambda::operator()))> {};

template <Fault why, KernelOptions options> struct Option {
    static constexpr Fault fault = why;
    static constexpr u64 number = options.pack();
};

constexpr Fault cube_fault(i64 x, i64 y, i64 z) {
    return unless(x >= 1 && y >= 1 && z >= 1 && z <= 64 && x <= 1024 && y <= 1024 && x * y * z <= 1024,
                  Fault::bad_geometry);
}

template <int x, int y, int z> struct Cube : Option<cube_fault(x, y, z), {.cube = {u16(x), u16(y), u16(z)}}> {};
template <int units>
struct Plane : Option<unless(units >= 1 && units <= 128 && (units & (units - 1)) == 0, Fault::bad_geometry),
                      {.plane = u8(units)}> {};
template <int cubes>
struct Cluster : Option<unless(cubes >= 1 && cubes <= int{max_cluster_cubes}, Fault::bad_cluster),
                        {.cluster = u8(cubes == 1 ? 0 : cubes)}> {};
template <int cubes>
struct Resident : Option<unless(cubes >= 1 && cubes <= 32, Fault::bad_resident), {.resident = u8(cubes)}> {};

// Options come in this order, each at most once. The last two need a cube.
template <class> inline constexpr int option_place = 0;
template <int units> inline constexpr int option_place<Plane<units>> = 1;
template <int cubes> inline constexpr int option_place<Cluster<cubes>> = 2;
template <int cubes> inline constexpr int option_place<Resident<cubes>> = 3;

template <class Lambda, class... Options>
using KernelOf =
    typename Defined<Op::kernel, (0 | ... | Options::number), first_of({Fault::none, Options::fault...}), Lambda>::type;

template <class Options, int place, class... Rest> struct Optioned {
    using type = Refusal<Fault::bad_options>;
};
template <class... Options, int place, class Lambda> struct Optioned<List<Options...>, place, Lambda> {
    using type = KernelOf<Lambda, Options...>;
};
template <class... Options, int place, class Next, class After, class... Rest>
    requires(option_place<Next> > place)
struct Optioned<List<Options...>, place, Next, After, Rest...>
    : Optioned<List<Options..., Next>, option_place<Next>, After, Rest...> {};

template <Op op, class Lambda, class... N>
using Over =
    typename Unless<first_of({convert_fault<usize, Type<N>>()..., lambda_fault<Written<Lambda>>}), usize, Type<N>...>::
        template handle<Open<op, void, Node<Op::extent, Declared<usize>, 0, TreeOf<N>>..., Later<Lambda>>>;

// A Let and its extent, up to three times, and then the statements.
template <Op op, class Extents, class... S> struct Spread;
template <Op op, class... Extents, class... S> struct Spread<op, List<Extents...>, S...> {
    static constexpr Fault fault =
        first_of({unless(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 3, Fault::needs_let), Body<S...>::fault});
    using tree = Node<op, void, 0, Extents..., typename Body<S...>::tree>;
};
template <Op op, class... Extents, class N, class X, class... S>
    requires IsName<TreeOf<N>>::value
struct Spread<op, List<Extents...>, N, X, S...> {
    using Rest = Spread<op, List<Extents..., Node<Op::extent, Declared<usize>, 0, TreeOf<X>, TreeOf<N>>>, S...>;
    static constexpr Fault fault =
        first_of({unless(IsLet<TreeOf<N>>::value && std::is_same_v<Type<N>, usize>, Fault::needs_let),
                  convert_fault<usize, Type<X>>(),
                  Rest::fault});
    using tree = typename Rest::tree;
};
template <Op op, class... A>
using NamedOver =
    typename Unless<Spread<op, List<>, A...>::fault>::template handle<typename Spread<op, List<>, A...>::tree>;

template <class N>
concept Names = IsName<TreeOf<N>>::value;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// An option of a kernel that fixes the size of its cubes (thread blocks), of at most 1,024 units.
template <int x, int y = 1, int z = 1> inline constexpr detail::front::Cube<x, y, z> cube{};

/// An option of a kernel that makes it a variant for one plane size (warp size), so that `plane_dim` is a constant.
template <int units> inline constexpr detail::front::Plane<units> plane{};

/// An option of a kernel that groups neighbouring cubes along x into a thread block cluster. They run at the same time,
/// and may reach each other's shared memory through `shared_of`.
template <int cubes> inline constexpr detail::front::Cluster<cubes> cluster{};

/// An option of a kernel that sets its occupancy: CUDA keeps to few enough registers for this many cubes to share an SM
/// (`__launch_bounds__`). Other targets ignore it.
template <int cubes> inline constexpr detail::front::Resident<cubes> resident{};

/// `kernel([plane<...>,] lambda)` makes a kernel from a lambda, whose parameters are `In`, `Out`, `Scalar` and their
/// kin, and which returns the body. Nothing runs: the type of the result holds the whole program.
template <class Lambda> constexpr detail::front::KernelOf<Lambda> kernel(const Lambda&) { return {}; }

template <int units, class Lambda>
constexpr detail::front::KernelOf<Lambda, detail::front::Plane<units>> kernel(detail::front::Plane<units>,
                                                                              const Lambda&) {
    return {};
}

/// `kernel(cube<...>, [plane<...>,] [cluster<...>,] [resident<...>,] lambda)` makes a kernel whose cubes have a fixed
/// size.
template <int x, int y, int z, class... Rest>
constexpr typename detail::front::Optioned<detail::front::List<detail::front::Cube<x, y, z>>, 0, Rest...>::type kernel(
    detail::front::Cube<x, y, z>, const Rest&...) {
    return {};
}

#define CUBEX_EXTENT(name)                                                                                      \
    template <class X, class L> constexpr detail::front::Over<detail::Op::name, L, X> name(X, L) { return {}; } \
    template <class X, class Y, class L>                                                                        \
        requires(!detail::front::Names<X>)                                                                      \
    constexpr detail::front::Over<detail::Op::name, L, X, Y> name(X, Y, L) {                                    \
        return {};                                                                                              \
    }                                                                                                           \
    template <class X, class Y, class Z, class L>                                                               \
        requires(!detail::front::Names<X>)                                                                      \
    constexpr detail::front::Over<detail::Op::name, L, X, Y, Z> name(X, Y, Z, L) {                              \
        return {};                                                                                              \
    }                                                                                                           \
    template <class N, class... A>                                                                              \
        requires(sizeof...(A) > 3 || (sizeof...(A) > 1 && detail::front::Names<N>))                             \
    constexpr detail::front::NamedOver<detail::Op::name, N, A...> name(N, A...) {                               \
        return {};                                                                                              \
    }
/// `over(i, nx, [j, ny, k, nz,] statements...)` runs one unit for each index, so that the launcher works out the grid.
/// Each index is a `Let` of `usize`, or else a parameter of a lambda that follows the extents.
CUBEX_EXTENT(over)
/// `over_cubes(i, nx, [j, ny, k, nz,] statements...)` runs one whole cube for each index, and so suits barriers and
/// tiles. Each index is a `Let` of `usize`, or else a parameter of a lambda that follows the extents.
CUBEX_EXTENT(over_cubes)
#undef CUBEX_EXTENT

/// `when(condition, body)` makes a variant only for arguments that meet the condition. Other calls go on to the next.
template <class C, class S> constexpr detail::front::Guarded<detail::Op::when, void, C, S> when(C, S) { return {}; }

/// `expects(condition, body)` makes the launcher throw unless the arguments meet the condition.
template <class C, class S> constexpr detail::front::Guarded<detail::Op::expects, void, C, S> expects(C, S) {
    return {};
}

}  // namespace cubex::lang
