// The wording of what the simulator finds.
#include "sim/machine.hpp"

namespace cubex::detail::sim {
namespace {

std::string unit_name(u32 unit, u64 cube) { return concat("unit ", unit, " of cube ", cube); }

const char* deed(Op op) {
    switch (op) {
        case Op::load: return " reads it";
        case Op::store: return " writes it";
        case Op::atomic_load: return " reads it atomically";
        default: return " changes it atomically";
    }
}

}  // namespace

std::string Machine::who(u32 lane) const { return unit_name(plane_->first_unit + lane, cube_->position); }

std::string Machine::element(const Instruction& inst, u32 lane) const {
    return concat("element ", row(inst.args[0])[lane], " of ", code_.text(code_.memories[inst.link].name));
}

std::string Machine::statement(const Instruction& inst) const {
    return concat("\n    ", inst.statement != 0 ? code_.text(inst.statement) : info(inst.op).name);
}

void Machine::report_unwritten() const {
    if (!cube_->unwritten.empty()) fail(ErrorCode::kernel_failed, {cube_->unwritten});
}

// An uninitialised value may be what led here, so it is reported first.
void Machine::stop(const Instruction& inst, std::initializer_list<Piece> why) const {
    report_unwritten();
    fail(ErrorCode::kernel_failed, {concat(why), statement(inst)});
}

void Machine::stop_endless(const Instruction& inst, std::initializer_list<Piece> why) const {
    report_unwritten();
    fail(ErrorCode::kernel_failed, {concat(why), statement(inst), cube_->first_stray});
}

void Machine::report_race(const Instruction& inst, u32 lane, const Stamp& rival) const {
    const Instruction& other = code_.instructions[rival.instruction()];
    fail(ErrorCode::kernel_failed,
         {"data race on ",
          element(inst, lane),
          ": ",
          rival.cube >= Stamp::first_agent ? concat("asynchronous work of a unit ", rival.unit())
                                           : unit_name(rival.unit(), rival.cube - 1),
          deed(other.op),
          " in",
          statement(other),
          "\n  and ",
          who(lane),
          deed(inst.op),
          ", with nothing to order the two, in",
          statement(inst)});
}

void Machine::report_barrier(const Instruction& barrier, u32 present, u32 absent, const char* why) const {
    stop(barrier,
         {"not all units reach a barrier: ",
          unit_name(present, cube_->position),
          " waits at it, and unit ",
          absent,
          " ",
          why});
}

}  // namespace cubex::detail::sim
