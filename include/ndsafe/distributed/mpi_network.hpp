#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/distributed/network.hpp>
#include <ndsafe/runtime/queue/fork.hpp>

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ndsafe::detail {

inline void check_mpi(int status, const char* call) {
    if (status == MPI_SUCCESS) return;
    char description[MPI_MAX_ERROR_STRING]{};
    int length = 0;
    MPI_Error_string(status, description, &length);
    throw device_error{text(call, " failed: ", description)};
}

/// An exception as text, whose first letter gives its type.
inline std::string encode(const std::exception_ptr& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const limit_error& caught) {
        return text("l", caught.what());
    } catch (const argument_error& caught) {
        return text("a", caught.what());
    } catch (const bounds_error& caught) {
        return text("b", caught.what());
    } catch (const race_error& caught) {
        return text("r", caught.what());
    } catch (const source_error& caught) {
        return text("s", caught.what());
    } catch (const std::exception& caught) {
        return text("d", caught.what());
    } catch (...) {
        return "dan exception of an unknown type was thrown";
    }
}

[[noreturn]] inline void raise_encoded(const std::string& encoded, int rank) {
    const std::string message = text("rank ", rank, ": ", encoded.substr(1));
    switch (encoded[0]) {
    case 'l': throw limit_error{message};
    case 'a': throw argument_error{message};
    case 'b': throw bounds_error{message};
    case 'r': throw race_error{message};
    case 's': throw source_error{message};
    default: throw device_error{message};
    }
}

/// The ranks of MPI_COMM_WORLD, on a communicator of their own so that the program's messages cannot mix with these.
class mpi_network final : public network {
public:
    /// It is never destroyed, since MPI calls back into it when it is finalised.
    [[gnu::visibility("default")]] static std::shared_ptr<mpi_network> world() {
        static auto* const only = new mpi_network;
        return {std::shared_ptr<void>{}, only};
    }

    int rank() const override { return rank_; }
    int size() const override { return size_; }
    int rank_on_node() const { return rank_on_node_; }

    void agree(const collective_step& step, const std::exception_ptr& own_error) override {
        if (first_to_leave_ != size_) refuse_after_leaving();
        const verdict all =
            vote(fingerprint(step.name) ^ fingerprint(step.numbers.values), own_error != nullptr, false);
        if (first_to_leave_ != size_) refuse_after_leaving();
        if (all.first_to_fail != size_) raise_error_of(all.first_to_fail, own_error);
        if (!all.is_same_step)
            throw argument_error{text("rank ", rank_, " is at the step \"", step.name,
                                      "\", but not every rank is at that "
                                      "step with the same sizes; all must make the same calls in the same order")};
    }

    void gather(std::span<const std::byte> own, std::span<std::byte> all) override {
        check_mpi(MPI_Allgather(own.data(), count_of(own), MPI_BYTE, all.data(), count_of(own), MPI_BYTE, ranks_),
                  "MPI_Allgather");
    }

    void broadcast(const message& from) override {
        for (const std::span<std::byte> part : parts_of(from))
            check_mpi(MPI_Bcast(part.data(), count_of(part), MPI_BYTE, from.peer, ranks_), "MPI_Bcast");
    }

    void exchange(std::span<const message> sends, std::span<const message> receives) override {
        std::vector<MPI_Request> requests;
        const auto post = [&](auto start, std::span<const message> messages) {
            for (const message& each : messages)
                for (const std::span<std::byte> part : parts_of(each))
                    check_mpi(
                        start(part.data(), count_of(part), MPI_BYTE, each.peer, 0, ranks_, &requests.emplace_back()),
                        "an MPI message");
        };
        post(MPI_Irecv, receives);
        post(MPI_Isend, sends);
        check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
    }

private:
    struct verdict {
        int first_to_fail; // the size if none did
        bool is_same_step;
    };

    mpi_network() {
        start_mpi();
        check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &ranks_), "MPI_Comm_dup");
        MPI_Comm_rank(ranks_, &rank_);
        MPI_Comm_size(ranks_, &size_);
        first_to_leave_ = size_;

        MPI_Comm node = MPI_COMM_NULL;
        check_mpi(MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
                  "MPI_Comm_split_type");
        MPI_Comm_rank(node, &rank_on_node_);
        MPI_Comm_free(&node);

        // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, while messages still work.
        int key = 0;
        check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr), "MPI_Comm_create_keyval");
        check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, this), "MPI_Comm_set_attr");
    }

    static bool holds(int (*question)(int*)) {
        int answer = 0;
        question(&answer);
        return answer != 0;
    }

    static void start_mpi() {
        if (holds(MPI_Finalized)) throw device_error{"MPI has been finalised; call nd::mpi::world() before that"};
        if (holds(MPI_Initialized)) return;
        int provided = 0;
        check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "MPI_Init_thread");
        static_cast<void>(std::atexit([] {
            if (!is_forked_child && !holds(MPI_Finalized)) MPI_Finalize();
        }));
    }

    // A rank that ends takes part in one more vote, so that the others get an error rather than wait for it for ever.
    static int leave(MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*extra*/) {
        auto& self = *static_cast<mpi_network*>(attribute);
        if (self.first_to_leave_ == self.size_) self.vote(0, false, true);
        return MPI_Comm_free(&self.ranks_);
    }

    [[noreturn]] void refuse_after_leaving() const {
        throw device_error{
            text("rank ", first_to_leave_, " has ended or finalised MPI, so the device group cannot go on")};
    }

    verdict vote(std::int64_t step, bool has_failed, bool is_leaving) {
        std::int64_t least[] = {has_failed ? rank_ : size_, is_leaving ? rank_ : size_, step, ~step};
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, least, 4, MPI_INT64_T, MPI_MIN, ranks_), "MPI_Allreduce");
        first_to_leave_ = static_cast<int>(least[1]);
        return {static_cast<int>(least[0]), least[2] == ~least[3]};
    }

    [[noreturn]] void raise_error_of(int failed, const std::exception_ptr& own_error) {
        std::string encoded = failed == rank_ ? encode(own_error) : "";
        std::size_t length = encoded.size();
        broadcast({failed, std::as_writable_bytes(std::span{&length, 1})});
        encoded.resize(length);
        broadcast({failed, std::as_writable_bytes(std::span{encoded})});
        raise_encoded(encoded, failed);
    }

    static int count_of(std::span<const std::byte> bytes) { return static_cast<int>(bytes.size()); }

    // MPI counts in `int`.
    static std::vector<std::span<std::byte>> parts_of(const message& whole) {
        constexpr std::size_t longest = std::size_t{1} << 30U;
        std::vector<std::span<std::byte>> parts;
        for (std::size_t done = 0; done < whole.bytes.size(); done += longest)
            parts.push_back(whole.bytes.subspan(done, std::min(longest, whole.bytes.size() - done)));
        return parts;
    }

    MPI_Comm ranks_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
    int rank_on_node_ = 0;
    int first_to_leave_ = 1; // the size until one has
};

} // namespace ndsafe::detail
