#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/distributed/network.hpp>
#include <ndsafe/distributed/slab_storage.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>
#include <ndsafe/runtime/transfer/transfer.hpp>

namespace ndsafe::detail {

/// Brings the halos of one array up to date. Between devices they go through host memory, which any two can share.
class halo_exchange {
public:
    explicit halo_exchange(slab_storage& array) : array_{array}, group_{*array.group} {}

    void run() {
        group_.together({"halo exchange", array_.extent}, [&] {
            for (halo_link& link : array_.halo_links)
                depart(link);
        });
        group_.links->exchange(sends_, receives_);
        group_.together({"halo arrival", array_.extent}, [&] {
            for (halo_link& link : array_.halo_links)
                arrive(link);
        });
        array_.has_stale_halos = false;
    }

private:
    void depart(halo_link& link) {
        const slab &from = array_.slabs[link.from], &to = array_.slabs[link.to];
        const operand source = array_.view_of_layers(from, link.copied);
        if (from.member == to.member) {
            copy_device(group_.queue_of(to.member), {source}, array_.view_of_layers(to, link.copied));
            return;
        }
        link.in_transit.resize(to_size(source.shape.size() * source.of->size));
        if (from.memory)
            download(group_.queue_of(from.member), *from.memory, source.shape, *on_host(link),
                     layout::dense(source.shape.extent), source.of->size);
        if (!to.memory) sends_.push_back({group_.rank_of(to.member), link.in_transit});
        if (!from.memory) receives_.push_back({group_.rank_of(from.member), link.in_transit});
    }

    void arrive(const halo_link& link) const {
        const slab& to = array_.slabs[link.to];
        if (!to.memory || link.in_transit.empty()) return;
        const layout shape = array_.view_of_layers(to, link.copied).shape;
        upload(group_.queue_of(to.member), *on_host(link), layout::dense(shape.extent), *to.memory, shape,
               array_.element->size);
    }

    static std::shared_ptr<storage> on_host(const halo_link& link) {
        return wrap_host(link.in_transit.data(), std::ssize(link.in_transit));
    }

    slab_storage& array_;
    const group_state& group_;
    lean_vector<message> sends_, receives_;
};

} // namespace ndsafe::detail
