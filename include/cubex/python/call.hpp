// One call from Python: its arrays, their stream, the overload that they suit, and its arguments in C++.
#pragma once
#include <algorithm>
#include <cubex/python/queues.hpp>
#include <cubex/python/torch_tensors.hpp>
#include <cubex/python/values.hpp>
#include <optional>

namespace cubex::detail::python {

// An element of a buffer is an array of numbers with these extents, or one number if there are none.
struct Memory {
    ForeignType type{};
    std::vector<std::size_t> inner{};
    std::size_t rank = 0;  // of a tensor
};

struct Parameter {
    const char* name;
    std::optional<Memory> memory{};
    Form form{};  // of a scalar
    bool is_optional = false;
    bool is_sequence = false;
    bool is_output = false;
    const char* schema = nullptr;  // its type as PyTorch spells it, if it can
};

// Autograd sees the call of an operator, which promises to change no input, but not a direct one.
enum class Caller : u8 { direct, torch_operator };

class Call;

struct Overload {
    std::vector<Parameter> parameters;
    void (*run)(Call&);
};

inline constexpr std::size_t whole = ~std::size_t{0};

// A Refusal of one argument: of the `whole` of it, or of an item if it is a sequence.
struct Refused {
    std::size_t nth;
    std::size_t item;
    Refusal why;
};

class Call {
public:
    // The overloads differ only in their types and ranks.
    Call(const std::vector<Overload>& overloads, std::span<const nb::handle> arguments, nb::handle stream,
         Caller caller)
        : parameters_(&overloads[0].parameters), arguments_(arguments) {
        slots_.reserve(arguments.size());
        for (std::size_t nth = 0; nth < arguments.size(); ++nth) {
            if (parameter(nth).memory) collect(nth);
        }
        choose_queue(stream);
        const Overload& chosen = choose(overloads);
        parameters_ = &chosen.parameters;
        caller == Caller::direct ? tell_autograd() : refuse_aliases();
        try {
            chosen.run(*this);
        } catch (...) {
            // It may have queued some of its launches.
            if (waits_) wait_for(queue_->stream);
            throw;
        }
        if (waits_) wait_for(queue_->stream);
    }

    [[nodiscard]] const Stream& stream() const { return queue_->stream; }
    template <class T> T get(std::size_t nth) { return convert(std::type_identity<T>{}, nth, 0); }

    // For a `Sequence`.
    template <class T, std::size_t count> std::array<T, count> get_all(std::size_t nth) {
        if (length(nth) != count)
            throw Refused{nth, whole, {PyExc_ValueError, " must have " + std::to_string(count) + " items"}};
        return [&]<std::size_t... item>(std::index_sequence<item...>) {
            return std::array<T, count>{convert(std::type_identity<T>{}, nth, item)...};
        }(std::make_index_sequence<count>{});
    }

private:
    struct Slot {
        std::size_t nth;
        std::size_t item;
        Array array;
    };

    [[nodiscard]] const Parameter& parameter(std::size_t nth) const { return (*parameters_)[nth]; }
    [[noreturn]] static void refuse(const Slot& slot, PyObject* kind, const std::string& words) {
        throw Refused{slot.nth, slot.item, {kind, words}};
    }
    // Runs `work`, and puts the argument's name before what it raises.
    static void blaming(const Slot& slot, const auto& work) try { work(); } catch (const nb::python_error& error) {
        const std::string said = nb::str(error.value()).c_str();
        refuse(slot, PyExc_BufferError, " cannot be lent through DLPack: " + said.substr(0, said.find('\n')));
    }

    [[nodiscard]] std::size_t length(std::size_t nth) const {
        if (!nb::isinstance<nb::list>(arguments_[nth]) && !nb::isinstance<nb::tuple>(arguments_[nth]))
            throw Refused{nth, whole, must_be("a list or a tuple", arguments_[nth])};
        return nb::len(arguments_[nth]);
    }
    [[nodiscard]] nb::object item_of(std::size_t nth, std::size_t item) const {
        return parameter(nth).is_sequence ? nb::object(arguments_[nth][item]) : nb::borrow(arguments_[nth]);
    }

    void collect(std::size_t nth) {
        for (std::size_t item = 0, count = parameter(nth).is_sequence ? length(nth) : 1; item < count; ++item) {
            nb::object given = item_of(nth, item);
            if (given.is_none() && parameter(nth).is_optional) continue;
            Slot& slot = slots_.emplace_back(Slot{nth, item, {std::move(given)}});
            blaming(slot, [&] {
                if (!slot.array.inspect())
                    throw Refused{nth, item, must_be("an array with __dlpack__", slot.array.object)};
                if (slot.array.is_lazy())
                    refuse(slot, PyExc_ValueError, " is a lazy view: call resolve_neg() or resolve_conj()");
            });
        }
    }

    void choose_queue(nb::handle given) {
        const ForeignPlace place = slots_.empty() ? on_host : slots_[0].array.place;
        for (const Slot& slot : slots_) {
            const ForeignPlace own = slot.array.place;
            if (own.type != on_host.type && own.type != on_cuda)
                refuse(slot, PyExc_ValueError, " is on " + name_of(own) + ", and must be on the CPU or on CUDA");
            if (own.type != place.type || own.index != place.index)
                refuse(
                    slot,
                    PyExc_ValueError,
                    " is on " + name_of(own) + ", but " + parameter(slots_[0].nth).name + " is on " + name_of(place));
        }
        void* handle = nullptr;
        if (place.type == on_cuda) {
            const auto knower =
                std::ranges::find_if(slots_, [](const Slot& slot) { return slot.array.exchange != nullptr; });
            if (std::uintptr_t number = 0; !given.is_none()) {
                if (!nb::try_cast(given, number))
                    throw Refused{arguments_.size(), whole, must_be("the int of a cudaStream_t", given)};
                handle = reinterpret_cast<void*>(number);
            } else if (knower != slots_.end() &&
                       knower->array.exchange->current_stream(on_cuda, place.index, &handle) != 0) {
                throw nb::python_error();
            }
            // Nothing else would order this work before that of a library whose stream is unknown.
            waits_ = given.is_none() &&
                     std::ranges::any_of(slots_, [](const Slot& slot) { return slot.array.exchange == nullptr; });
        }
        queue_ = &queue_for(place, handle);
        for (Slot& slot : slots_) blaming(slot, [&] { slot.array.borrow(handle); });
    }

    // As a function of PyTorch's with `out=` does.
    void tell_autograd() const {
        const Torch* torch = Torch::loaded();
        for (const Slot& slot : slots_) {
            if (torch == nullptr || !torch->owns(slot.array.object)) continue;
            if (torch->is_recorded(slot.array.object))
                refuse(slot,
                       PyExc_ValueError,
                       " requires a gradient, and autograd does not see a direct call: use torch_operator, no_grad() "
                       "or detach()");
            if (parameter(slot.nth).is_output) torch->note_change(slot.array.object);
        }
    }

    // The launcher itself refuses any other overlap.
    void refuse_aliases() const {
        for (const Slot& output : slots_) {
            if (!parameter(output.nth).is_output || output.array.size() == 0) continue;
            for (const Slot& input : slots_) {
                if (parameter(input.nth).is_output || input.array.first() != output.array.first()) continue;
                const std::string name = parameter(input.nth).name;
                refuse(output, PyExc_ValueError, " must be a new tensor, and is the memory of " + name);
            }
        }
    }

    static bool has_axes(const Array& array, const Memory& wanted) {
        const std::size_t inner = wanted.inner.size();
        if (wanted.rank != 0 ? array.rank() != wanted.rank + inner : array.rank() < inner) return false;
        return inner == 0 ||
               std::equal(wanted.inner.begin(), wanted.inner.end(), array.tensor.shape + array.rank() - inner);
    }

    static std::string axes_of(const Memory& wanted) {
        std::string words = wanted.rank != 0 ? std::to_string(wanted.rank + wanted.inner.size()) + " axes" : "axes";
        for (const std::size_t& extent : wanted.inner)
            words += (&extent == wanted.inner.data() ? " that end in " : " x ") + std::to_string(extent);
        return words;
    }

    // If none suits, the error is of those that came furthest.
    [[nodiscard]] const Overload& choose(const std::vector<Overload>& overloads) const {
        const auto wanted = [&](const Overload& overload, std::size_t slot) -> const Memory& {
            return *overload.parameters[slots_[slot].nth].memory;
        };
        // Each array takes two steps: its type, and then its axes.
        const auto steps_of = [&](const Overload& overload) {
            for (std::size_t i = 0; i < slots_.size(); ++i) {
                if (slots_[i].array.type() != wanted(overload, i).type) return 2 * i;
                if (!has_axes(slots_[i].array, wanted(overload, i))) return 2 * i + 1;
            }
            return 2 * slots_.size();
        };
        std::size_t steps = 0;
        for (const Overload& overload : overloads) {
            steps = std::max(steps, steps_of(overload));
            if (steps == 2 * slots_.size()) return overload;
        }
        const Slot& slot = slots_[steps / 2];
        std::vector<std::string> choices;
        std::string words;
        for (const Overload& overload : overloads) {
            const Memory& own = wanted(overload, steps / 2);
            const std::string choice = steps % 2 == 0 ? name_of(own.type) : axes_of(own);
            if (steps_of(overload) != steps || std::ranges::count(choices, choice) != 0) continue;
            words += (choices.empty() ? "" : " or ") + choice;
            choices.push_back(choice);
        }
        if (steps % 2 == 0)
            refuse(slot, PyExc_TypeError, " must hold " + words + ", and holds " + name_of(slot.array.type()));
        refuse(slot, PyExc_ValueError, " must have " + words + ", and has the shape " + slot.array.shape());
    }

    Slot& slot_of(std::size_t nth, std::size_t item) {
        return *std::ranges::lower_bound(slots_, std::pair(nth, item), {}, [](const Slot& slot) {
            return std::pair(slot.nth, slot.item);
        });
    }

    template <class T> View<T> lend(Slot& slot, std::size_t count) {
        const void* first = slot.array.first();
        if (!std::is_const_v<T> && slot.array.is_read_only)
            refuse(slot, PyExc_ValueError, " is read-only, and the kernel writes it");
        if (count == 0) return {};
        if (first == nullptr) refuse(slot, PyExc_ValueError, " has no memory");
        if (reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0)
            refuse(slot, PyExc_ValueError, " must be aligned to " + std::to_string(alignof(T)) + " bytes");
        return Internals::view<T>(queue_->lend(first, count * sizeof(T)));
    }

    template <class T> View<T> convert(std::type_identity<View<T>>, std::size_t nth, std::size_t item) {
        Slot& slot = slot_of(nth, item);
        if (!slot.array.is_contiguous(0)) refuse(slot, PyExc_ValueError, " must be contiguous");
        return lend<T>(slot, slot.array.size() * (slot.array.type().bits / 8U) / sizeof(T));
    }

    template <class T, std::size_t rank>
    Tensor<T, rank> convert(std::type_identity<Tensor<T, rank>>, std::size_t nth, std::size_t item) {
        Slot& slot = slot_of(nth, item);
        const auto numbers = static_cast<i64>(slot.array.size(rank));  // in an element
        std::array<std::size_t, rank> shape{};
        std::array<std::size_t, rank> strides{};
        for (std::size_t axis = 0; axis < rank; ++axis) {
            const i64 stride = slot.array.stride(axis);
            if (stride < 0) refuse(slot, PyExc_ValueError, " has a negative stride");
            if (stride % numbers != 0 || !slot.array.is_contiguous(rank))
                refuse(slot, PyExc_ValueError, " must have whole, contiguous elements in its last axes");
            shape[axis] = slot.array.extent(axis);
            strides[axis] = static_cast<std::size_t>(stride / numbers);
        }
        return {lend<T>(slot, tensor_span(shape, strides, ~std::size_t{0})), shape, strides};
    }

    template <class T>
    std::optional<T> convert(std::type_identity<std::optional<T>>, std::size_t nth, std::size_t item) {
        if (item_of(nth, item).is_none()) return {};
        return convert(std::type_identity<T>{}, nth, item);
    }

    template <class T> std::vector<T> convert(std::type_identity<std::vector<T>>, std::size_t nth, std::size_t) {
        std::vector<T> all;
        for (std::size_t item = 0, count = length(nth); item < count; ++item)
            all.push_back(convert(std::type_identity<T>{}, nth, item));
        return all;
    }

    template <class T> T convert(std::type_identity<T>, std::size_t nth, std::size_t item) try {
        T value{};
        nb::object given = item_of(nth, item);
        if constexpr (std::is_same_v<T, CubeCount> || std::is_same_v<T, CubeDim>) {
            nb::list axes(nb::hasattr(given, "__len__") ? given : nb::make_tuple(given));
            while (axes.size() < 3) axes.append(1);
            given = axes;
        }
        parameter(nth).form.store(given, reinterpret_cast<std::byte*>(&value));
        return value;
    } catch (const Refusal& refusal) {
        throw Refused{nth, item, refusal};
    }

    const std::vector<Parameter>* parameters_;
    std::span<const nb::handle> arguments_;
    std::vector<Slot> slots_;  // in the order of the arguments
    const Queue* queue_ = nullptr;
    bool waits_ = true;
};

}  // namespace cubex::detail::python
