#include <algorithm>

#include "ir/text.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

class Pipeliner : public Rewriter {
public:
    Pipeliner(const Function& old, Form& form) : form_(form), loads_(operand_loads(old, form.kernel)) {}

private:
    struct Pipeline {
        const Lookahead& ahead;
        Values loads;
        std::vector<Stages> stages;
        Value count;
    };

    // Past the last turn it copies zeros, so that there is no branch.
    void start_copies(const Pipeline& line, Value turn, Term stage) {
        const Value exists = apply(Op::lt, {turn, line.count});
        const Value last = apply(Op::sub, {line.count, like(turn, 1)});
        for (std::size_t i = 0; i < line.loads.size(); ++i) {
            Values args;
            for (const Value arg : line.loads[i]->args)
                args.push_back(
                    line.ahead.emit(*this, arg, apply(Op::min, {turn, last}), [&](Value old) { return get(old); }));
            TileAccess access = TileAccess::of(*line.loads[i], args);
            Value& extent = access.axes.back().extent;
            extent = apply(Op::select, {exists, extent, like(extent, 0)});
            emit(Op::tile_copy, {}, {line.stages[i].at(stage).emit(*this), access.emit(*this)});
        }
    }

    // The barrier of a turn shows that its own stage is full, and that the last turn's is free.
    void rewrite_turn(const Inst& old, const Pipeline& line, Value place) {
        const u32 ahead = form_.stages - 1;
        const Term stage(*this, load(place));
        const auto is_stage = [&](u32 which) { return apply(Op::eq, {stage, Term(*this, which)}); };
        store(place, apply(Op::select, {is_stage(ahead), Term(*this, 0U), stage + 1U}));
        emit(Op::wait_copies, {}, {}, ahead - 1);
        sync(*this, form_);
        const auto start_later = [&] {
            const Term free(*this, apply(Op::select, {is_stage(0), Term(*this, ahead), stage - Term(*this, 1U)}));
            start_copies(line, apply(Op::saturating_add, {get(&old), constant(old.type, ahead)}), free);
        };
        // Copies that stand just before a product are made between its instructions.
        const Block& body = old.regions[0];
        const auto first = std::ranges::find(body, Op::tile_accumulate, &Inst::op);
        const Inst* const busy = first != body.end() ? *first : body.front();
        for (const Inst* inst : body) {
            if (inst == busy) start_later();
            const auto index = static_cast<std::size_t>(std::ranges::find(line.loads, inst) - line.loads.begin());
            if (index == line.loads.size()) {
                rewrite_one(*inst);
            } else {
                set(*inst, emit(Op::tile_view, inst->type, {line.stages[index].at(stage).emit(*this)}));
                label(get(inst), inst->label);
            }
            if (inst == busy) emit(Op::commit_copies, {});
        }
    }

    void rewrite_loop(const Inst& old, Pipeline& line) {
        if (is_in_loop_) sync(*this, form_);
        for (const Value load : line.loads)
            line.stages.emplace_back(*this,
                                     form_.machine,
                                     load->type,
                                     form_.stages,
                                     load->label != nullptr ? load->label : load->args[0]->text);
        for (u32 stage = 0; stage + 1 < form_.stages; ++stage) {
            start_copies(line, constant(old.type, stage), {*this, stage});
            emit(Op::commit_copies, {});
        }
        const Value stage = variable(Term(*this, 0U));
        const Override within(is_in_loop_, true);
        inside(remake(old, old.type, {line.count})->regions[0], [&] { rewrite_turn(old, line, stage); });
        emit(Op::wait_copies, {});
        form_.report.push_back(concat("pipeline: all units copy ",
                                      join(line.loads, " and ", name_of),
                                      " asynchronously, into ",
                                      form_.stages,
                                      " stages"));
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::for_ && !jumps_out(old.regions[0])) {
            const Lookahead ahead(old, form_.kernel);
            Pipeline line{ahead, {}, {}, get(old.args[0])};
            for (const Inst* inst : old.regions[0]) {
                if (loads_.contains(inst) && ahead.reaches(inst) && moves_in_lines(*inst)) line.loads.push_back(inst);
            }
            if (!line.loads.empty()) {
                if_(apply(Op::ne, {line.count, like(line.count, 0)}), [&] { rewrite_loop(old, line); });
                return nullptr;
            }
        }
        const Override within(is_in_loop_, is_in_loop_ || is_loop(old.op));
        return copy(old);
    }

    Form& form_;
    std::set<Value> loads_;
    bool is_in_loop_ = false;
};

}  // namespace

Function pipeline_loads(const Function& function, Form& form) { return Pipeliner(function, form).run(function); }

}  // namespace cubex::detail::gen::tiling
