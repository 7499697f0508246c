// Renders glass, metal and matte spheres by path tracing, writes the picture, and traces some rows on the host too.
// Usage: path_tracer [width]

#include "example.hpp"
#include "image_file.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

// clang-format off
NDSAFE_MODULE(optics,
    using vector = nd::float3;
    using colour = nd::float3;

    constexpr int most_bounces = 8;
    constexpr float never = std::numeric_limits<float>::infinity();

    enum class material : std::uint8_t { matte, metal, glass, lamp };

    struct ray {
        vector origin, direction;

        vector at(float distance) const { return origin + distance * direction; }
    };

    struct sphere {
        vector centre;
        float radius;
        material surface;
        colour tint;

        /// How far a ray goes before it meets the surface, other than where it starts.
        float distance_along(ray path) const {
            const vector to_centre = centre - path.origin;
            const float nearest = nd::dot(to_centre, path.direction);
            const vector miss = to_centre - nearest * path.direction;
            const float squared = radius * radius - nd::dot(miss, miss);
            if (squared < 0) return never;
            for (const float distance : {nearest - std::sqrt(squared), nearest + std::sqrt(squared)})
                if (distance > 1e-3f) return distance;
            return never;
        }
    };
    NDSAFE_STRUCT(sphere, centre, radius, surface, tint)

    struct camera {
        vector eye, target;
        float zoom;

        /// `spot` is measured from the centre of the picture, in heights of it.
        ray ray_through(nd::float2 spot) const {
            const vector ahead = nd::normalize(target - eye);
            const vector right = nd::normalize(nd::cross(ahead, vector{0, 1, 0})), down = nd::cross(ahead, right);
            return {eye, nd::normalize(zoom * ahead + spot.x * right + spot.y * down)};
        }
    };
    NDSAFE_STRUCT(camera, eye, target, zoom)

    inline vector random_direction(nd::philox& rng) {
        const float z = 2 * rng.uniform() - 1, angle = 2 * std::numbers::pi_v<float> * rng.uniform();
        const float radius = std::sqrt(1 - z * z);
        return {radius * std::cos(angle), radius * std::sin(angle), z};
    }

    inline vector reflected(vector incoming, vector normal) { return incoming - 2 * nd::dot(incoming, normal) * normal; }

    /// Snell's law, with Schlick's approximation for the share that is reflected.
    inline vector through_glass(vector incoming, vector outward, float chance) {
        const bool enters = nd::dot(incoming, outward) < 0;
        const vector normal = enters ? outward : -outward;
        const float ratio = enters ? 1 / 1.5f : 1.5f, cosine = -nd::dot(incoming, normal);
        const float squared = 1 - ratio * ratio * (1 - cosine * cosine), slant = 1 - cosine;
        if (squared < 0 || chance < 0.04f + 0.96f * slant * slant * slant * slant * slant) return reflected(incoming, normal);
        return ratio * incoming + (ratio * cosine - std::sqrt(squared)) * normal;
    }

    inline vector scattered(material surface, vector incoming, vector normal, nd::philox& rng) {
        switch (surface) {
        case material::metal: return reflected(incoming, normal) + 0.05f * random_direction(rng);
        case material::glass: return through_glass(incoming, normal, rng.uniform());
        default: return normal + 0.999f * random_direction(rng);
        }
    }

    inline colour sky(vector direction) {
        return nd::lerp(colour{0.9f, 0.8f, 0.7f}, colour{0.25f, 0.4f, 0.8f}, std::sqrt(std::abs(direction.y)));
    }

    /// The light that one random path brings back along a ray.
    inline colour trace(ray path, nd::in<sphere> scene, nd::philox& rng) {
        struct hit {
            float distance = never;
            nd::index_t which = 0;
        };
        colour filter{1, 1, 1};
        for (int bounce = 0; bounce < most_bounces; ++bounce) {
            hit first;
            for (nd::index_t k = 0; k < scene.size(); ++k)
                if (const float distance = scene[k].distance_along(path); distance < first.distance) first = {distance, k};
            if (first.distance == never) return filter * sky(path.direction);

            const sphere ball = scene[first.which];
            filter *= ball.tint;
            if (ball.surface == material::lamp) return filter;
            const vector point = path.at(first.distance), normal = nd::normalize(point - ball.centre);
            path = {point, nd::normalize(scattered(ball.surface, path.direction, normal, rng))};
        }
        return {};
    }
)
// clang-format on

/// Draws every `row_step`-th row of a picture of this `size`.
constexpr auto render = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<nd::uchar3, 2> picture, nd::in<optics::sphere> scene,
                                         optics::camera camera, nd::float2 size, int row_step, int samples) {
    const auto [x, row] = i;
    const nd::index_t y = row * row_step;
    nd::philox rng{2027, y * picture.extent(0) + x};
    optics::colour light{};
    for (int sample = 0; sample < samples; ++sample) {
        const nd::float2 spot = nd::float2{x, y} + nd::float2{rng.uniform(), rng.uniform()} - size / 2;
        light += optics::trace(camera.ray_through(spot / size.y), scene, rng);
    }
    picture[i] = nd::saturate_cast<nd::uchar3>(256 * nd::sqrt(light / samples));
});

std::vector<optics::sphere> make_scene() {
    using enum optics::material;
    std::vector<optics::sphere> scene{{{0, -200, 0}, 200, matte, {0.5f, 0.5f, 0.5f}},
                                      {{-2.1f, 1, -0.5f}, 1, matte, {0.7f, 0.15f, 0.1f}},
                                      {{0, 1, 0}, 1, glass, {1, 1, 1}},
                                      {{2.1f, 1, -0.5f}, 1, metal, {0.9f, 0.7f, 0.35f}}};
    nd::philox rng{1, 0};
    for (int k = 0; k < 14; ++k) {
        const float angle = 0.45f * static_cast<float>(k);
        const optics::colour tint{rng.uniform(), rng.uniform(), rng.uniform()};
        const optics::material surface = k % 5 == 2 ? lamp : k % 2 == 0 ? matte : metal;
        scene.push_back(
            {{4 * std::cos(angle), 0.27f, 3 * std::sin(angle)}, 0.3f, surface, surface == lamp ? 3 + 3 * tint : tint});
    }
    return scene;
}

int main(int argc, char** argv) try {
    const nd::index_t width = example::size_argument(argc, argv, 960, 32), height = width / 2;
    const nd::float2 size{width, height};
    constexpr optics::camera camera{.eye = {1, 3, 10}, .target = {0, 0.6f, 0}, .zoom = 2.1f};
    constexpr int samples = 64;
    const std::vector<optics::sphere> spheres = make_scene();

    const nd::queue q;
    const nd::array scene(q, spheres);
    nd::array<nd::uchar3, 2> picture(q, {width, height});
    example::measure(
        q, "path tracer", picture.size() * samples,
        [&] { nd::launch(q, nd::nd_range{picture.extent()}, render, picture, scene, camera, size, 1, samples); },
        "billion paths/s");
    const std::vector<nd::uchar3> pixels = picture.to_vector();
    example::write_png("path_tracer.png", picture.extent(), pixels);
    std::cout << "wrote:   path_tracer.png\n";

    // The host draws the same random numbers, but a last bit can send a path elsewhere.
    const nd::extent rows{width, 16};
    const nd::index_t row_step = height / rows.y();
    std::vector<nd::uchar3> expected(static_cast<std::size_t>(rows.size()));
    nd::launch(nd::host, nd::nd_range{rows}, render, nd::view_of(expected, rows), spheres, camera, size, row_step,
               samples);
    nd::index_t alike = 0;
    for (nd::index_t k = 0; k < rows.size(); ++k) {
        const nd::int3 error = example::at(pixels, k / width * row_step * width + k % width) - example::at(expected, k);
        alike += nd::dot(error, error) <= 3 ? 1 : 0;
    }
    example::check(alike > rows.size() * 95 / 100, "over 95% of the pixels are within one level of the host's");
} catch (const std::exception& error) {
    return example::fail(error);
}
