#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/runtime/raw_kernel/outline.hpp>
#include <ndsafe/runtime/raw_kernel/parameter_flow.hpp>
#include <ndsafe/runtime/raw_kernel/preprocessor.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

// Works out what an OpenCL C kernel, with all that it calls, can tell about its launch and needs of it.
NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::opencl_c {

/// Reasons follow "because" in a message, as in "it uses barrier", and are empty where there is none.
struct kernel_facts {
    std::string sees_groups{};   // why it can tell its group size. In doubt, it can.
    std::string sees_enqueues{}; // why it could tell if it ran in parts, as all that see groups could
    int rank = 1;                // of the axes that it plainly uses
    positions written{};         // the parameters, from 0, that it plainly writes through
};

inline bool reveals_groups(const token& name, bool is_built_in_call) {
    if (name.is_one_of({"local", "__local", "asm", "__asm", "__asm__"})) return true;
    if (!is_built_in_call || name.is("work_group_size_hint")) return false;
    for (const char* part : {"get_local_", "get_enqueued_", "work_group_", "sub_group", "__builtin_amdgcn", "__nvvm",
                             "__spirv", "__ockl", "__builtin_IB"})
        if (name.contains(part)) return true;
    return name.is_one_of({"get_group_id", "get_num_groups", "barrier", "wait_group_events"});
}

inline bool reveals_enqueues(const token& function) {
    return function.is_one_of({"get_global_size", "get_global_offset", "get_global_linear_id", "get_work_dim"});
}

/// Reads a kernel, and once each the declarations that it leads to.
class kernel_scan {
public:
    kernel_scan(const outline& code, const token& kernel)
        : code_{code}, flow_{code}, is_called_(code.symbols(), 0), is_named_(code.symbols(), 0),
          is_reached_(code.declarations.size(), 0) {
        const outline::meaning& known = code.meaning_of(kernel);
        if (known.bodies != 1) throw cannot_follow{"its definition was not found in its source"};
        for (std::size_t k = 0; k < code.size() && !has_overloads_; ++k)
            has_overloads_ = code[k].is_one_of({"overloadable", "__overloadable__"});
        reach(known.functions);
        reach(code.unnamed);
        for (std::size_t next = 0; next < reached_.size(); ++next) // NOLINT(modernize-loop-convert): the list grows
            read(code.declarations[reached_[next]]);

        if (!asks_for_rank_) facts.rank = flow_.rank();
        const std::string is_written = flow_.written_parameters();
        const positions& parameters = code.declarations[known.last_body].parameters;
        for (std::size_t k = 0; k < parameters.size(); ++k)
            if (parameters[k] != 0 && is_written[parameters[k]] != 0) facts.written.push_back(k);
    }

    kernel_facts facts;

private:
    void reach(const positions& declarations) {
        for (const std::size_t number : declarations)
            if (std::exchange(is_reached_[number], 1) == 0) reached_.push_back(number);
    }

    void read(const declaration& reached) {
        if (reached.body != 0) flow_.add_function(reached);
        for (std::size_t k = reached.first; k < reached.end; ++k) {
            const token& name = code_[k];
            if (!name.is_name() || code_.is_member(k)) continue;
            // OpenCL C has no pointers to functions, so a function's name that is not called is a variable's.
            const bool is_call = code_.call_at(k) != 0;
            if (std::exchange((is_call ? is_called_ : is_named_)[name.symbol], 1) != 0) continue;
            const outline::meaning& known = code_.meaning_of(name);
            reach(known.others);
            if (is_call) reach(known.functions);
            if (facts.sees_groups.empty() && reveals_groups(name, is_call && (known.bodies == 0 || has_overloads_)))
                facts.sees_groups = text("it uses ", name.text);
            if (is_call && reveals_enqueues(name)) facts.sees_enqueues = text("it uses ", name.text);
            if (is_call && name.is("get_work_dim")) asks_for_rank_ = true;
        }
    }

    const outline& code_;
    parameter_flow flow_;
    std::string is_called_, is_named_; // by symbol
    std::string is_reached_;           // by declaration
    positions reached_;
    bool has_overloads_ = false; // so a name that the source defines may be a built-in function too
    bool asks_for_rank_ = false; // so the kernel is written for several ranks
};

inline kernel_facts scan_kernel(std::string_view source, std::string_view name, std::string_view options,
                                const kernel_lister& kernels_in) {
    kernel_facts facts;
    std::string doubt;
    try {
        if (source.empty()) throw cannot_follow{"its source is not available"};
        symbol_table symbols;
        const token kernel = symbols.make(name);
        const preprocessed program = preprocess(source, options, symbols, kernels_in);
        doubt = program.doubt;
        facts = kernel_scan{outline{program.code, symbols}, kernel}.facts;
    } catch (const cannot_follow& obstacle) {
        if (doubt.empty()) doubt = obstacle.reason;
    }
    if (facts.sees_groups.empty()) facts.sees_groups = doubt;
    if (!facts.sees_groups.empty()) facts.sees_enqueues = facts.sees_groups;
    return facts;
}

} // namespace ndsafe::detail::opencl_c
NDSAFE_DETAIL_COLD_END
