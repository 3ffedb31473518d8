// Groups of kernels, how they are exported, and launchers.
#pragma once
#include <cubex/ir/exports.hpp>
#include <cubex/lang/kernel.hpp>

namespace cubex::detail::front {

template <u64 flags, class... K>
using Group = KernelUnless<unless(!any_of({!Launchable<K>...}), Fault::not_a_kernel),
                           Node<Op::variants, void, flags, typename KernelTree<K>::tree...>>;

template <class... K> using Exported = Node<Op::variants, void, 0, typename KernelTree<K>::tree...>;
template <class... K>
using Exporting = std::integral_constant<
    Fault, first_of({unless(sizeof...(K) > 0 && !any_of({!Launchable<K>...}), Fault::bad_launcher),
                     unless(Measure::total(Exported<K...>::measure) <= max_launcher_nodes, Fault::large_launcher)})>;

template <class... Ts> struct Types {};
template <auto... values> struct Values {};

// Calls `lambda.operator()<...>()`, whose template parameters are types and then values.
template <class Lambda, class... Ts, auto... values>
constexpr auto product(List<Ts...>, Values<values...>, const Lambda& lambda) {
    if constexpr (requires { lambda.template operator()<Ts..., values...>(); }) {
        return lambda.template operator()<Ts..., values...>();
    } else {
        return Refusal<Fault::bad_variants, Lambda>{};
    }
}

template <class... Ts, auto... values, class... Choices, class Next, class... Rest>
constexpr auto product(List<Ts...>, Values<values...>, Types<Choices...>, const Next&, const Rest&...);
template <class... Ts, auto... values, auto... choices, class Next, class... Rest>
constexpr auto product(List<Ts...>, Values<values...>, Values<choices...>, const Next&, const Rest&...);

template <class... Ts, auto... values, class... Choices, class Next, class... Rest>
constexpr auto product(List<Ts...>, Values<values...> chosen, Types<Choices...>, const Next& next,
                       const Rest&... rest) {
    return Group<0, decltype(product(List<Ts..., Choices>{}, chosen, next, rest...))...>{};
}
template <class... Ts, auto... values, auto... choices, class Next, class... Rest>
constexpr auto product(List<Ts...> chosen, Values<values...>, Values<choices...>, const Next& next,
                       const Rest&... rest) {
    return Group<0, decltype(product(chosen, Values<values..., choices>{}, next, rest...))...>{};
}

template <u64 flag> struct Target {
    static constexpr u64 left_out = flag;
};

}  // namespace cubex::detail::front

namespace cubex::lang {

template <class... Ts> inline constexpr detail::front::Types<Ts...> types{};
template <auto... constants> inline constexpr detail::front::Values<constants...> values{};

/// Several kernels as one group, in order of preference.
template <detail::front::Launchable First, class... Rest>
constexpr detail::front::Group<0, First, Rest...> variants(First, Rest...) {
    return {};
}

/// `variants(types<...>, values<...>, []<class T, int n> { return k<T, n>; })`, with the last list changing fastest.
template <class First, class... Rest>
    requires(!detail::front::Launchable<First>)
constexpr auto variants(const First& first, const Rest&... rest) {
    return detail::front::product(detail::front::List<>{}, detail::front::Values<>{}, first, rest...);
}

/// Exports kernels with no bounds checks.
template <class... K> constexpr detail::front::Group<detail::export_unchecked, K...> unchecked(K...) { return {}; }

/// Exports kernels so that an access out of bounds, `unchecked` ones too, makes the host's next wait throw.
template <class... K> constexpr detail::front::Group<detail::export_report_bounds, K...> report_bounds(K...) {
    return {};
}

/// Exports kernels with a `usize` of 64 bits.
template <class... K> constexpr detail::front::Group<detail::export_wide_indices, K...> wide_indices(K...) {
    return {};
}

/// Exports kernels that would take a `CubeCount` so that they take an `IndirectCount`, which lies on the device.
template <class... K> constexpr detail::front::Group<detail::export_indirect, K...> indirect(K...) { return {}; }

/// Exports kernels without the extra variant for tensors whose last strides are 1.
template <class... K> constexpr detail::front::Group<detail::export_strided, K...> strided(K...) { return {}; }

namespace target {
inline constexpr detail::front::Target<detail::export_not_for_cuda | detail::export_not_for_other_cuda> cuda{};
inline constexpr detail::front::Target<detail::export_not_for_cuda> hopper{};
inline constexpr detail::front::Target<detail::export_not_for_vulkan> vulkan{};
inline constexpr detail::front::Target<detail::export_not_for_cpu> cpu{};
}  // namespace target

/// `only_for<target::cuda>(k...)`: these kernels are for some targets only, and the others may lack them.
template <auto... targets, class... K>
constexpr detail::front::Group<detail::export_for_none & ~(0 | ... | decltype(targets)::left_out), K...> only_for(
    K...) {
    return {};
}

/// A function of the generated header. Kernels with different signatures become its overloads, and the rest variants.
template <class... K>
    requires(detail::front::Exporting<K...>::value == detail::Fault::none)
static constexpr detail::Export launcher(const char* name, K...) {
    return {name, detail::tokens_of<detail::front::Exported<K...>>.tokens};
}

// It has no body, since an error that arose in one would print the kernels' types.
template <class... K>
    requires(detail::front::Exporting<K...>::value != detail::Fault::none)
detail::front::Refusal<detail::front::Exporting<K...>::value> launcher(const char* name, K...);

/// Given to `cubex::generate`, it lets the launcher header name a struct or an enum, include its header and assert its
/// layout.
template <class S, detail::Text name, detail::Text header>
inline constexpr detail::HostType host_type{&detail::type_info<S>, name.chars, header.chars};

}  // namespace cubex::lang
