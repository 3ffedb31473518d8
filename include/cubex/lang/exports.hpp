// Groups of kernels, how they are exported, and launchers.
#pragma once
#include <boost/hana/cartesian_product.hpp>
#include <boost/hana/drop_back.hpp>
#include <boost/hana/unpack.hpp>
#include <cubex/ir/contract.hpp>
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

constexpr std::size_t total_of(std::initializer_list<std::size_t> counts) {
    std::size_t sum = 0;
    for (const std::size_t one : counts) sum += one;
    return sum;
}

// Each kernel has tokens of its own, since g++ takes quadratic time over the name of one array for all.
template <class Tree> struct Flattened {
    enum : std::size_t { count = 1 };
    static constexpr void write(Member*& next, u64 flags) { *next++ = {tokens_of<Tree>.tokens, flags}; }
};
template <u64 number, class... Trees>
    requires(number != export_later_variants)
struct Flattened<Node<Op::variants, void, number, Trees...>> {
    enum : std::size_t { count = total_of({Flattened<Trees>::count...}) };

    static constexpr void write([[maybe_unused]] Member*& next, [[maybe_unused]] u64 flags) {
        [[maybe_unused]] const bool in_order[] = {
            true,
            (Flattened<Trees>::write(next, flags_within(flags, number)), true)...};
    }
};

template <class Tree> consteval auto exports_of() {
    Exports<Flattened<Tree>::count> all{};
    Member* next = all.kernels;
    Flattened<Tree>::write(next, 0);
    return all;
}

template <class... Ts> struct Types {};
template <auto... values> struct Values {};

// One choice from each list so far.
template <class Ts, class Vs> struct Chosen;
template <class... Ts, auto... values> struct Chosen<Types<Ts...>, Values<values...>> {
    template <class T> Chosen<Types<Ts..., T>, Values<values...>> operator+(Types<T>) const;
    template <auto value> Chosen<Types<Ts...>, Values<values..., value>> operator+(Values<value>) const;

    template <class Lambda> static constexpr auto call(const Lambda& lambda) {
        if constexpr (requires { lambda.template operator()<Ts..., values...>(); }) {
            return lambda.template operator()<Ts..., values...>();
        } else {
            return Refusal<Fault::bad_variants, Lambda>{};
        }
    }
};

template <class... Ts> boost::hana::tuple<Types<Ts>...> choices_of(Types<Ts...>);
template <auto... values> boost::hana::tuple<Values<values>...> choices_of(Values<values...>);

template <class Lambda, class... Picks>
auto made_for(boost::hana::tuple<Picks...>*)
    -> decltype((Chosen<Types<>, Values<>>{} + ... + Picks{}).call(std::declval<Lambda>()));

template <class Lambda, class Choices> struct Product;
template <class Lambda, class... Choices> struct Product<Lambda, boost::hana::tuple<Choices...>> {
    using type = Group<0, decltype(made_for<Lambda>(static_cast<Choices*>(nullptr)))...>;
};

// The last of its operands is the lambda.
template <class... A> constexpr auto product() {
    namespace hana = boost::hana;
    constexpr auto all_choices = [](auto... lists) {
        return hana::cartesian_product(hana::make_tuple(decltype(choices_of(*lists)){}...));
    };
    using Choices = decltype(hana::unpack(hana::drop_back(hana::tuple<A*...>{}), all_choices));
    return typename Product<LastOf<A...>, Choices>::type{};
}

template <u64 flag> struct Target {
    static constexpr u64 left_out = flag;
};

}  // namespace cubex::detail::front

namespace cubex::lang {

/// A list of types for `variants`, which makes a kernel for each.
template <class... Ts> inline constexpr detail::front::Types<Ts...> types{};
/// A list of constants for `variants`, which makes a kernel for each.
template <auto... constants> inline constexpr detail::front::Values<constants...> values{};

/// Several kernels as one group, in order of preference. A launch takes the first that fits.
template <detail::front::Launchable First, class... Rest>
constexpr detail::front::Group<0, First, Rest...> variants(First, Rest...) {
    return {};
}

/// `variants(types<...>, values<...>, []<class T, int n> { return k<T, n>; })` is a group with a kernel for each
/// combination. The last list changes fastest.
template <class First, class... Rest>
    requires(!detail::front::Launchable<First>)
constexpr auto variants(const First&, const Rest&...) {
    return detail::front::product<First, Rest...>();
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

/// Exports kernels for indirect dispatch: in place of a `CubeCount` they take an `IndirectCount`, which lies on the
/// device.
template <class... K> constexpr detail::front::Group<detail::export_indirect, K...> indirect(K...) { return {}; }

/// Exports kernels without the extra variant for tensors whose last strides are 1.
template <class... K> constexpr detail::front::Group<detail::export_strided, K...> strided(K...) { return {}; }

/// Exports kernels whose callers do not count on the device's `plane_size`. Where a device has several, one that needs
/// many registers is then given narrower planes.
template <class... K> constexpr detail::front::Group<detail::export_any_plane_size, K...> any_plane_size(K...) {
    return {};
}

/// Exports kernels that start while the kernel before them still runs, and wait for its end before they touch a buffer
/// (programmatic dependent launch). Where a device lacks that, it is an ordinary launch.
template <class... K> constexpr detail::front::Group<detail::export_early, K...> early_launch(K...) { return {}; }

/// Exports variants that are only quicker than a later one. To save time and space, some devices go without them: x86
/// processors that lack AVX2, and Vulkan devices that would need an image of their own.
template <class... K> constexpr detail::front::Group<detail::export_for_speed, K...> for_speed(K...) { return {}; }

/// `joined_axes<{.tensors = 2, .kept = 1}>(k...)`: each launch first sorts the axes of the first tensors by their
/// strides, and joins those that lie one inside the other. These kernels must not mind which axis is which.
template <detail::Joining how, class... K>
constexpr detail::front::Group<u64{how.pack()} << detail::joining_shift, K...> joined_axes(K...) {
    static_assert(how.lead < how.tensors && how.tensors <= detail::Joining::most_tensors && how.kept <= 8,
                  "cubex: joined_axes takes 1 to 11 tensors, one of which leads, and keeps at most 8 axes");
    return {};
}

namespace target {
/// Every CUDA architecture, for `only_for` and `except_for`.
inline constexpr detail::front::Target<detail::export_not_for_cuda | detail::export_not_for_other_cuda> cuda{};
/// CUDA's `sm_90a` alone, which has TMA and wgmma.
inline constexpr detail::front::Target<detail::export_not_for_cuda> hopper{};
/// Every Vulkan device, for `only_for` and `except_for`.
inline constexpr detail::front::Target<detail::export_not_for_vulkan> vulkan{};
/// The CPU, for `only_for` and `except_for`.
inline constexpr detail::front::Target<detail::export_not_for_cpu> cpu{};
/// Every target but the CPU.
inline constexpr detail::front::Target<detail::export_for_none & ~detail::export_not_for_cpu> gpu{};
}  // namespace target

/// `only_for<target::cuda>(k...)`: these kernels are for some targets only, and the others may lack them.
template <auto... targets, class... K>
constexpr detail::front::Group<detail::export_for_none & ~(0 | ... | decltype(targets)::left_out), K...> only_for(
    K...) {
    return {};
}

/// `except_for<target::hopper>(k...)`: these kernels are for every target but those.
template <auto... targets, class... K>
constexpr detail::front::Group<(0 | ... | decltype(targets)::left_out), K...> except_for(K...) {
    return {};
}

/// Exports kernels as a function of the generated header, when it is given to `cubex::generate`. Kernels with different
/// signatures become its overloads. The rest are variants, and a launch takes the first that fits.
template <class... K>
    requires(detail::front::Exporting<K...>::value == detail::Fault::none)
[[gnu::always_inline]] static constexpr auto launcher(const char* name, K...) {
    auto all = detail::front::exports_of<detail::front::Exported<K...>>();
    all.name = name;
    return all;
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
