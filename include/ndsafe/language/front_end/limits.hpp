#pragma once

// Text past any of these limits is refused with a rule of its own, before anything can overflow.

namespace ndsafe::detail::front_end {

inline constexpr int max_characters = 262'144;
inline constexpr int max_tokens = 32'768;

/// Of brackets, statements and prefix operators. The parser spends up to ten frames on each level, and compilers
/// allow 512 in constant evaluation.
inline constexpr int max_nesting = 44;

/// Of the tree with its local lambdas inlined. Each link of an operator chain or an else-if chain is one level, and
/// the passes over the tree spend two frames on each.
inline constexpr int max_depth = 200;

/// Of the tree with its local lambdas inlined, which can otherwise double with each line.
inline constexpr int max_nodes = 100'000;

inline constexpr int max_local_lambda_parameters = 16;
inline constexpr int max_template_parameters = 8;

/// Of the functions that one call could mean.
inline constexpr int max_overloads = 32;

/// Of one local array or `nd::shared`. It keeps every size in range; a device's own limit is checked at launch.
inline constexpr int max_array_bytes = 1 << 30;

/// Of a struct or a pair, with the members of its members. Types that double would make each walk over them
/// exponential.
inline constexpr int max_members = 4'096;

/// Templates and generic lambdas are read again for each use, also where the result is thrown away.
inline constexpr int max_tokens_read = 1'000'000;

} // namespace ndsafe::detail::front_end
