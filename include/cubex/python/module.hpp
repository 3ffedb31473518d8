// What the source of a generated Python module calls. It needs nanobind.
#pragma once
#include <cubex/python/registration.hpp>

namespace cubex::detail::python {

template <std::size_t> using Given = nb::handle;

// It has `count` parameters, of which the first `required` have no default.
template <std::size_t count, std::size_t required> void define(nb::module_& module, Functions& all, Function given) {
    const Function& function = *all.emplace_back(std::make_shared<const Function>(std::move(given)));
    const auto keyword = [&]<std::size_t nth>() {
        const nb::arg named(function.overloads[0].parameters[nth].name);
        if constexpr (nth < required) {
            return nb::arg(named).none();
        } else {
            return nb::arg(named).none() = nb::none();
        }
    };
    [&]<std::size_t... nth>(std::index_sequence<nth...>) {
        const auto run = [held = all.back()](Given<nth>... arguments, nb::handle stream) {
            held->call(std::array<nb::handle, count>{arguments...}, stream, Caller::direct);
        };
        module.def(function.name,
                   run,
                   keyword.template operator()<nth>()...,
                   nb::kw_only(),
                   nb::arg(function.stream_name).none() = nb::none(),
                   nb::sig(function.signature));
    }(std::make_index_sequence<count>{});
}

inline void define_synchronize(nb::module_& module, const char* name) {
    module.def(name, [] {
        std::vector<Share> all;
        for (const auto& [key, queue] : queues()) all.push_back(queue.everything);
        try {
            const nb::gil_scoped_release others_may_run;
            for (const Share& memory : all) finish_work_in(memory);
        } catch (const Error& error) {
            raise(error);
        }
    });
}

}  // namespace cubex::detail::python
