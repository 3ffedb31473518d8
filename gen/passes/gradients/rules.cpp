#include "passes/gradients/rules.hpp"

#include <numbers>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen::gradients {
namespace {

// A value, for writing formulas.
struct Formula {
    Builder& out;
    Value value;

    [[nodiscard]] Value meet(const Formula& other) const { return other.value; }
    [[nodiscard]] Value meet(double number) const { return number_like(out, value, number); }
    [[nodiscard]] Formula of(double number) const { return {out, meet(number)}; }
    // The operation on this and the rest.
    Formula operator()(Op op, const auto&... rest) const { return {out, out.apply(op, {value, meet(rest)...})}; }

    Formula operator-() const { return (*this)(Op::neg); }
    Formula operator+(const auto& other) const { return (*this)(Op::add, other); }
    Formula operator-(const auto& other) const { return (*this)(Op::sub, other); }
    Formula operator*(const auto& other) const { return (*this)(Op::mul, other); }
    Formula operator/(const auto& other) const { return (*this)(Op::div, other); }
};

class Rules {
public:
    Rules(Builder& out, Op op, const Values& operands, Value result, std::size_t operand, const Slope& slope)
        : out_(out), op_(op), operands_(operands), result_(result), operand_(operand), slope_(slope) {}

    Slope apply() {
        if (is_among(op_, Op::add, Op::cast, Op::rounded, Op::assume_uniform, Op::accumulating, Op::tile_map))
            return slope_;
        if (op_ == Op::select) {
            const Formula condition{out_, operands_[0]};
            return where(operand_ == 1 ? condition : condition(Op::logical_not), slope_);
        }
        return operands_.size() == 1 ? of_one(x(0), wide(result_)) : of_several(x(operand_), wide(result_));
    }

private:
    Formula wide(Value value) { return {out_, out_.cast(value, widened(value->type).elem)}; }
    Formula x(std::size_t operand) { return wide(operands_[operand]); }
    Formula d() { return {out_, slope_.value}; }
    Slope is(const Formula& value) { return {value.value, slope_.live}; }
    Slope negated() { return {(-d()).value, slope_.live, slope_.is_clean}; }
    Slope where(const Formula& condition, const Slope& slope) { return only_where(out_, condition.value, slope); }

    // A fast operation has a fast derivative.
    [[nodiscard]] Op kin(Op exact, Op fast) const { return is_among(op_, OpGroup::fast) ? fast : exact; }
    Formula over(const Formula& a, const Formula& b) {
        if (is_among(op_, OpGroup::fast)) return a(Op::fast_div, b);
        return {out_, marked(out_, Op::div, a.value, b.value, scales_slope)};
    }

    // So 1 / (1 + exp(-x)) is level where the exponential has overflowed.
    Slope unless_infinite(const Formula& divisor, const Formula& value) {
        return where(divisor(Op::is_inf)(Op::logical_not), is(value));
    }

    Slope of_one(const Formula& a, const Formula& r) {
        using namespace std::numbers;
        const Formula one = a.of(1);
        switch (op_) {
            case Op::neg: return negated();
            case Op::abs: return where(a(Op::ne, 0.0), is(a(Op::lt, 0.0)(Op::select, -d(), d())));
            case Op::exp:
            case Op::fast_exp: return is(d() * r);
            case Op::exp2:
            case Op::fast_exp2: return is(d() * (r * ln2));
            case Op::expm1: return is(d() * a(Op::exp));
            case Op::log:
            case Op::fast_log: return is(over(d(), a));
            case Op::log2:
            case Op::fast_log2: return is(over(d() * log2e, a));
            case Op::log10: return is(d() * log10e / a);
            case Op::log1p: return is(d() / (a + 1.0));
            case Op::sqrt:
            case Op::fast_sqrt: return is(over(d() * 0.5, r));
            case Op::rsqrt:
            case Op::fast_rsqrt: return unless_infinite(a, d() * (r * -0.5) * r * r);
            case Op::recip:
            case Op::fast_recip: return unless_infinite(a, -(d() * r) * r);
            case Op::erf: return is(d() * ((-(a * a))(Op::exp) * (2 * inv_sqrtpi)));
            case Op::erfc: return is(d() * ((-(a * a))(Op::exp) * (-2 * inv_sqrtpi)));
            case Op::sin:
            case Op::fast_sin: return is(d() * a(kin(Op::cos, Op::fast_cos)));
            case Op::cos:
            case Op::fast_cos: return is(-(d() * a(kin(Op::sin, Op::fast_sin))));
            case Op::tan: return is(d() * (r * r + 1.0));
            case Op::asin: return is(d() * ((one - a) * (one + a))(Op::rsqrt));
            case Op::acos: return is(-(d() * ((one - a) * (one + a))(Op::rsqrt)));
            case Op::atan: return is(d() / (a * a + 1.0));
            case Op::sinh: return is(d() * a(Op::cosh));
            case Op::cosh: return is(d() * a(Op::sinh));
            case Op::tanh:
            case Op::fast_tanh: return is(d() * (one - r * r));
            case Op::asinh: return is(d() * a(Op::rhypot, 1.0));
            case Op::acosh: return is(d() * (a - 1.0)(Op::rsqrt) * (a + 1.0)(Op::rsqrt));
            case Op::atanh: return is(d() / ((one - a) * (one + a)));
            case Op::to_degrees:
            case Op::to_radians: return is(d()(op_));
            default: refuse();
        }
    }

    // `own` is the operand that varies.
    Slope of_several(const Formula& own, const Formula& r) {
        const bool is_first = operand_ == 0;
        const Formula a = x(0);
        const Formula b = x(1);
        const Formula other = is_first ? b : a;
        switch (op_) {
            case Op::sub: return is_first ? slope_ : negated();
            case Op::mul: return is(d() * other);
            case Op::fma: return operand_ == 2 ? slope_ : is(d() * other);
            case Op::div:
            case Op::fast_div: return is_first ? is(over(d(), b)) : unless_infinite(b, -(over(d(), b) * r));
            case Op::rem:
            case Op::mod_floor: return is_first ? slope_ : is(d() * ((r - a) / b)(Op::round));
            case Op::copysign: return is_first ? is(d() * (a(Op::sign) * r(Op::sign))) : Slope{};
            case Op::min:
            case Op::max: return where(own(Op::eq, r), is(a(Op::eq, b)(Op::select, d() * 0.5, d())));
            case Op::clamp: {
                Formula chosen = own(Op::eq, r);
                for (std::size_t earlier = 0; earlier < operand_; ++earlier)
                    chosen.value = chosen(Op::bit_and, x(earlier)(Op::ne, r)).value;
                return where(chosen, slope_);
            }
            case Op::pow:
            case Op::fast_pow:
                if (is_first) return where(b(Op::ne, 0.0), is(d() * (b * a(op_, b - 1.0))));
                return where(r(Op::ne, 0.0)(Op::bit_and, a(Op::ne, 0.0)),
                             is(d() * (r * a(kin(Op::log, Op::fast_log)))));
            case Op::powi: {
                const auto whole = [&](u64 bits) {
                    return Formula{out_, out_.constant(is_tile(b.value) ? Elem::i32 : b.value->type, bits)};
                };
                const Formula power{out_, out_.cast(b.value, r.value->type.elem)};
                return where(b(Op::ne, whole(0)), is(d() * (power * a(op_, b(Op::saturating_sub, whole(1))))));
            }
            case Op::atan2: {
                const Formula inverse = a(Op::rhypot, b);
                return where(inverse(Op::is_inf)(Op::logical_not), is(d() * ((is_first ? b : -a) * inverse * inverse)));
            }
            case Op::hypot: return where(r(Op::ne, 0.0), is(d() * (own / r)));
            case Op::rhypot: return is(-(d() * (own * r * r * r)));
            default: refuse();
        }
    }

    [[noreturn]] void refuse() const { throw InternalError(concat(info(op_).name, " has no derivative")); }

    Builder& out_;
    Op op_;
    const Values& operands_;
    Value result_;
    std::size_t operand_;
    Slope slope_;
};

}  // namespace

Slope scaled_by_rule(Builder& out, Op op, const Values& operands, Value result, std::size_t operand,
                     const Slope& slope) {
    return slope ? Rules(out, op, operands, result, operand, slope).apply() : slope;
}

}  // namespace cubex::detail::gen::gradients
