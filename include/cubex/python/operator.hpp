// A launcher as a PyTorch operator: its schema, and its forward and backward passes. It calls PyTorch through Python
// alone, so that one wheel serves every version.
#pragma once
#include <cubex/python/function.hpp>

namespace cubex::detail::python {

// What a launcher's overloads ask of one parameter, taken together.
struct Operand : Parameter {
    std::size_t position;
    bool is_contiguous = false;
    bool has_gradient = false;

    [[nodiscard]] bool is_tensor_list() const { return memory && is_sequence; }
};

// Maps the tensors of an argument, which may be a scalar, a list or None.
inline nb::object each_tensor(const Operand& operand, nb::handle value, const auto& map) {
    if (!operand.memory || value.is_none()) return nb::borrow(value);
    if (!operand.is_sequence) return map(value);
    nb::list all;
    for (const nb::handle item : value) all.append(item.is_none() ? nb::none() : map(item));
    return all;
}

// As `function(*arguments)`.
inline nb::object call_with(nb::handle function, std::span<const nb::object> arguments) {
    static_assert(sizeof(nb::object) == sizeof(PyObject*));
    const auto* first = reinterpret_cast<PyObject* const*>(arguments.data());
    PyObject* result = PyObject_Vectorcall(function.ptr(), first, arguments.size(), nullptr);
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

class Operator {
public:
    Operator(std::string name, const Function& function, nb::object allocate, nb::object backward, bool saves_outputs)
        : name_(std::move(name)),
          function_(function),
          allocate_(std::move(allocate)),
          backward_(std::move(backward)),
          saves_outputs_(saves_outputs) {
        for (std::size_t nth = 0; nth < function.overloads[0].parameters.size(); ++nth) {
            const Operand operand = operand_at(nth);
            (operand.is_output ? outputs_ : inputs_).push_back(operand);
            if (operand.has_gradient && !operand.is_output) learned_.push_back(operand);
            has_tensor_lists_ |= operand.is_tensor_list();
        }
        if (outputs_.empty()) refuse(PyExc_TypeError, "an operator needs an output");
    }

    [[noreturn]] void refuse(PyObject* kind, const std::string& words) const { raise(kind, name_ + ": " + words); }

    [[nodiscard]] std::string schema() const {
        std::string arguments;
        std::string results;
        for (auto input = inputs_.begin(); input != inputs_.end(); ++input) {
            const bool may_omit = std::all_of(input, inputs_.end(), [](const Operand& later) {
                return later.is_optional && !later.is_sequence;
            });
            arguments += (arguments.empty() ? "" : ", ") + (input->schema + (' ' + std::string(input->name)));
            arguments += may_omit ? "=None" : "";
        }
        for (const Operand& output : outputs_) results += (results.empty() ? "" : ", ") + std::string(output.schema);
        return function_.name + ('(' + arguments) + ") -> (" + results + ')';
    }

    [[nodiscard]] bool has_tensor_lists() const { return has_tensor_lists_; }

    // Whether the test holds for any of the arguments' tensors that may have a gradient.
    [[nodiscard]] bool any_learned(const nb::args& given, const auto& test) const {
        bool found = false;
        for (std::size_t nth = 0; nth < given.size() && !found; ++nth) {
            if (!inputs_[nth].has_gradient) continue;
            each_tensor(inputs_[nth], given[nth], [&](nb::handle tensor) {
                found = found || test(tensor);
                return nb::none();
            });
        }
        return found;
    }

    // PyTorch takes a list that holds None for a constant, with no error.
    void refuse_gaps(const nb::args& given, const auto& is_recorded) const {
        for (std::size_t nth = 0; nth < given.size(); ++nth) {
            const Operand& input = inputs_[nth];
            if (!input.has_gradient || !input.is_sequence) continue;
            bool has_gap = false;
            bool learns = false;
            for (const nb::handle item : given[nth]) {
                has_gap = has_gap || item.is_none();
                learns = learns || (!item.is_none() && is_recorded(item));
            }
            if (has_gap && learns)
                refuse(PyExc_NotImplementedError, input.name + std::string(" holds None, and so can have no gradient"));
        }
    }

    // What a compiler traces in place of the kernel.
    [[nodiscard]] nb::object fake(const nb::args& given) const { return result_of(allocate(contiguous_inputs(given))); }

    [[nodiscard]] nb::object forward(const nb::args& given) const {
        const std::vector<nb::object> inputs = contiguous_inputs(given);
        const std::vector<nb::object> outputs = allocate(inputs);
        std::vector<nb::handle> arguments(inputs.size() + outputs.size());
        for (std::size_t nth = 0; nth < inputs.size(); ++nth) arguments[inputs_[nth].position] = inputs[nth];
        for (std::size_t nth = 0; nth < outputs.size(); ++nth) arguments[outputs_[nth].position] = outputs[nth];
        function_.call(arguments, nb::none(), Caller::torch_operator);
        return result_of(outputs);
    }

    // Autograd holds the tensors, so that it sees if they change. An ellipsis marks the place of each.
    void save(nb::handle context, const nb::tuple& given, nb::handle result) const {
        static const nb::handle save_name = interned("save_for_backward");
        std::vector<nb::object> tensors;
        const auto keep = [&](nb::handle tensor) -> nb::object {
            tensors.push_back(nb::borrow(tensor));
            return nb::ellipsis();
        };
        nb::list values;
        for (std::size_t nth = 0; nth < inputs_.size(); ++nth)
            values.append(each_tensor(inputs_[nth], argument(given, nth), keep));
        for (std::size_t nth = 0; saves_outputs_ && nth < outputs_.size(); ++nth)
            values.append(each_tensor(outputs_[nth], outputs_.size() == 1 ? nb::borrow(result) : result[nth], keep));
        nb::setattr(context, values_name(), values);
        call_with(nb::getattr(context, save_name), tensors);
    }

    [[nodiscard]] nb::object backward(nb::handle context, const nb::args& seeds) const {
        if (backward_.is_none()) refuse(PyExc_NotImplementedError, "this operator was given no backward");
        const nb::object saved = context.attr("saved_tensors");
        std::size_t next = 0;
        std::vector<nb::object> values;
        for (const nb::handle value : nb::getattr(context, values_name())) {
            const std::size_t nth = values.size();
            const Operand& operand = nth < inputs_.size() ? inputs_[nth] : outputs_[nth - inputs_.size()];
            values.push_back(each_tensor(operand, value, [&](nb::handle) -> nb::object { return saved[next++]; }));
        }
        for (std::size_t nth = 0; nth < outputs_.size(); ++nth) {
            if (outputs_[nth].has_gradient) values.push_back(seeds[nth]);
        }
        const std::vector<nb::object> found =
            parts_of(call_with(backward_, values), learned_, "backward must return the gradients of ");
        nb::list gradients;
        auto gradient = found.begin();
        for (std::size_t nth = 0, count = nb::tuple(context.attr("needs_input_grad")).size(); nth < count; ++nth) {
            const nb::object own = inputs_[nth].has_gradient ? *gradient++ : nb::none();
            const bool is_constant_list = inputs_[nth].is_tensor_list() && own.is_none();
            const auto nothing = [](nb::handle) { return nb::none(); };
            const nb::object given = is_constant_list ? each_tensor(inputs_[nth], values[nth], nothing) : own;
            gradients.append(values[nth].is_none() ? nb::none() : given);
        }
        return nb::tuple(gradients);
    }

private:
    static nb::handle values_name() {
        static const nb::handle name = interned("values");
        return name;
    }

    // PyTorch's dispatcher drops the last arguments where they are None.
    static nb::object argument(const nb::tuple& given, std::size_t nth) {
        return nth < given.size() ? nb::object(given[nth]) : nb::none();
    }

    [[nodiscard]] Operand operand_at(std::size_t nth) const {
        Operand operand{function_.overloads[0].parameters[nth], nth};
        if (operand.schema == nullptr)
            refuse(PyExc_TypeError, operand.name + std::string(" holds a struct, which an operator cannot take"));
        if (operand.is_output && operand.is_sequence && operand.is_optional)
            refuse(PyExc_TypeError, operand.name + std::string(" may hold None, which a list of results cannot"));
        for (const Overload& overload : function_.overloads) {
            const Parameter& own = overload.parameters[nth];
            if (own.is_output != operand.is_output)
                refuse(PyExc_TypeError, operand.name + std::string(" is an output of only some overloads"));
            if (!own.memory) continue;
            operand.is_contiguous |= own.memory->rank == 0 || !own.memory->inner.empty();
            operand.has_gradient |= is_floating(own.memory->type);
        }
        return operand;
    }

    [[nodiscard]] std::vector<nb::object> contiguous_inputs(const nb::args& given) const {
        static const nb::handle contiguous = interned("contiguous");
        const auto copy = [](nb::handle tensor) { return tensor.attr(contiguous)(); };
        std::vector<nb::object> all;
        all.reserve(inputs_.size());
        for (const Operand& input : inputs_) {
            const nb::object value = argument(given, all.size());
            all.push_back(input.is_contiguous ? each_tensor(input, value, copy) : value);
        }
        return all;
    }

    [[nodiscard]] std::vector<nb::object> allocate(const std::vector<nb::object>& inputs) const {
        return parts_of(call_with(allocate_, inputs), outputs_, "allocate must return ");
    }

    // Autograd does not look into a list.
    static nb::object result_of(const std::vector<nb::object>& outputs) {
        if (outputs.size() == 1) return outputs[0];
        nb::list all;
        for (const nb::object& output : outputs) all.append(output);
        return nb::tuple(all);
    }

    // Of what a user's function returned: a value for one operand, and a tuple for several.
    [[nodiscard]] std::vector<nb::object> parts_of(const nb::object& result, const std::vector<Operand>& operands,
                                                   const char* wanted) const {
        const bool is_sequence = nb::isinstance<nb::tuple>(result) || nb::isinstance<nb::list>(result);
        if (operands.size() == 1 && (!is_sequence || operands[0].is_sequence)) return {result};
        if (!is_sequence || nb::len(result) != operands.size()) {
            std::string names;
            for (const Operand& operand : operands) names += (names.empty() ? "" : ", ") + std::string(operand.name);
            refuse(PyExc_TypeError, wanted + names + (operands.size() == 1 ? " alone" : ", as a tuple"));
        }
        std::vector<nb::object> parts;
        for (const nb::handle part : result) parts.push_back(nb::borrow(part));
        return parts;
    }

    std::string name_;
    const Function& function_;
    nb::object allocate_;
    nb::object backward_;
    bool saves_outputs_;
    std::vector<Operand> inputs_;
    std::vector<Operand> outputs_;
    std::vector<Operand> learned_;  // the inputs that have a gradient
    bool has_tensor_lists_ = false;
};

}  // namespace cubex::detail::python
