#pragma once

#include <ndsafe/runtime/queue/queue.hpp>

#include <boost/compute/kernel.hpp>
#include <boost/compute/program.hpp>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace bench {

namespace nd = ndsafe;

/// Does the work and waits until its result is usable.
using work = std::function<void()>;

struct peer {
    std::string name;
    work run;
    bool has_own_input = false; // so it needs no `reset`, after which it would pay for changing the device's context
};

struct row {
    std::string name;
    double bytes = 0; // that the work must read or write in device memory; 0 if that is not what limits it
    work ours;
    std::function<bool()> is_right; // called after `ours` has run once, before any peer has
    std::vector<peer> peers{};
    int calls = 1; // how many times one run does what the row names
    work reset{};  // restores the input before each run, and is not timed
};

/// What the device can do at best, in bytes per microsecond and in microseconds.
struct device_ceilings {
    double bandwidth = 0;
    double enqueue = 0;
    double enqueue_and_wait = 0;
    double enqueue_and_read = 0;
    work copy{}; // on a CPU, whose bandwidth changes from minute to minute, so that it is timed anew after each row
    double copied_bytes = 0;
};

/// Times rows and prints them.
class session {
public:
    explicit session(const nd::queue& on);

    const nd::queue q;
    const device_ceilings ceilings;
    std::string filter; // a part of the names of the rows to run

    bool wants(const std::string& name) const { return name.find(filter) != std::string::npos; }

    bool is_on_nvidia() const { return q.stream().features.nvidia; }

    /// `start`, and then a wait.
    work finished(const work& start) const {
        return [this, start] {
            start();
            q.finish();
        };
    }

    /// Checks the answer, then prints the median times of `ours` and its peers, which take turns.
    void measure(const row& timed);

    /// Prints the rows since the last call that are furthest from the limit.
    void print_worst(std::size_t count);

    bool is_all_right() const { return is_all_right_; }

private:
    struct outcome {
        double share;
        std::string line;
    };

    std::vector<outcome> outcomes_;
    bool is_all_right_ = true;
};

/// A static one adds a suite to the program.
struct suite {
    suite(const char* name, void (*run)(session&), bool is_default = true);
};

/// An unchecked OpenCL C kernel named `plain`, launched as a careful user of the C API would.
class plain_kernel {
public:
    template <class... Arguments>
    plain_kernel(const nd::queue& q, const std::string& source, const Arguments&... arguments)
        : commands_{q.native()},
          kernel_{boost::compute::program::build_with_source(source, commands_.get_context()), "plain"} {
        std::size_t index = 0;
        (kernel_.set_arg(index++, arguments), ...);
    }

    /// Pads `items` to whole groups, and does not wait.
    void enqueue(std::initializer_list<nd::index_t> items, std::initializer_list<nd::index_t> group) const;

    void run(std::initializer_list<nd::index_t> items, std::initializer_list<nd::index_t> group) const {
        enqueue(items, group);
        clFinish(commands_.get());
    }

private:
    boost::compute::command_queue commands_;
    boost::compute::kernel kernel_;
};

} // namespace bench
